/* Takes colours out of a pasted line, and puts ASCII in place of its unusual blanks and marks. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* The result is `line` itself, or lies in `clean`. */
struct hl_span hl_clean_line(struct hl_span line, struct hl_buffer *clean);
