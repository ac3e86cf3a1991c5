/* Lays a table out for a terminal. */
#pragma once

#include "print/text.h"

bool hl_text_has_facts(const struct hl_table *table);

/* "Heading  value" lines for the facts that are not tables. Returns whether there were any. */
bool hl_text_facts(struct hl_output *output, const struct hl_table *table, size_t indent);

/* Aligned rows under their headings. */
void hl_text_rows(struct hl_output *output, const struct hl_table *table, size_t top,
                  size_t indent);

/* The facts, the rows, and then each fact that is a table, under its heading. */
void hl_text_table(struct hl_output *output, const struct hl_table *table, size_t top,
                   size_t indent);
