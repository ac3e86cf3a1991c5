/*
 * A table as the page's scripts read it: [table, texts]. A table is [keys, rows, ...facts], with
 * the keys of its columns and facts in one text, as in "name,percent;total". Each text is stored
 * once, and referred to by its number, in a string.
 */
#pragma once

#include "base/buffer.h"
#include "base/table.h"

/* Appends at most about `most_bytes`, by shortening the tables that have the fact "total". */
void hl_pack_table(struct hl_buffer *out, const struct hl_table *table, size_t most_bytes);

/* Escaped as for a terminal, and cut with an ellipsis. Overwrites `text`. */
const char *hl_page_text(struct hl_buffer *text, const char *original, size_t longest);
