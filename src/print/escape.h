/* Names come from strangers' recordings. These keep them text, wherever they are shown. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* How much of its start is printable ASCII, which a terminal shows as it is, a column to a byte. */
size_t hl_printable_length(struct hl_span text);

/* Control characters, direction overrides and invalid UTF-8 become \xNN. */
void hl_escape_terminal(struct hl_buffer *out, const char *text);

/* A quoted string that is also safe inside an HTML script element. Invalid UTF-8 becomes \xNN. */
void hl_escape_json(struct hl_buffer *out, const char *text);

/* One field on one line. What a spreadsheet would take for a formula gets a leading apostrophe. */
void hl_escape_csv(struct hl_buffer *out, const char *text);
