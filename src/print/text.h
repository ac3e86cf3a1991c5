/* The parts of a text screen, for results that need a layout of their own. */
#pragma once

#include "base/table.h"
#include "print/output.h"
#include "print/width.h"

/* A line of its own, bold on a terminal. The text is escaped. */
void hl_text_heading(struct hl_output *output, const char *text, size_t indent);

/* Running text, wrapped at spaces. The text is escaped. */
void hl_text_paragraph(struct hl_output *output, const char *text, size_t indent);

/* One value as it would look in a column of that style. */
void hl_text_value(struct hl_buffer *out, struct hl_value value, unsigned style);

/* Switch to bold and back, where there is colour. */
void hl_text_bold(struct hl_output *output, bool on);
