/* Text as editors and shells save it: UTF-8, or UTF-8 or UTF-16 behind a byte order mark. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Whether it starts with the byte order mark of UTF-16. */
bool hl_is_utf16(const struct hl_buffer *bytes);

/* Leaves UTF-8 without a mark. On failure the text is unchanged; `name` is for the message. */
bool hl_decode_text(struct hl_buffer *text, const char *name, struct hl_error *error);
