/* The parts of a text screen, for results that need a layout of their own. */
#pragma once

#include "base/table.h"
#include "render/output.h"
#include "render/width.h"

/* A line of its own, bold on a terminal. The text is escaped. */
void hl_text_heading(struct hl_output *output, const char *text, size_t indent);

/* Running text, wrapped at spaces. The text is escaped. */
void hl_text_paragraph(struct hl_output *output, const char *text, size_t indent);

/* One value as it would look in a column of that style. */
void hl_text_value(struct hl_buffer *out, struct hl_value value, unsigned style);

/* Switch to bold and back, where there is colour. */
void hl_text_bold(struct hl_output *output, bool on);

bool hl_text_has_facts(const struct hl_table *table);

/* "Heading  value" lines for the facts that are not tables. Returns whether there were any. */
bool hl_text_facts(struct hl_output *output, const struct hl_table *table, size_t indent);

/* Aligned rows under their headings. */
void hl_text_rows(struct hl_output *output, const struct hl_table *table, size_t top,
                  size_t indent);

/* The facts, the rows, and then each fact that is a table, under its heading. */
void hl_text_table(struct hl_output *output, const struct hl_table *table, size_t top,
                   size_t indent);
