/* Tables as CSV: commas, one line for each row, and an empty field for null. */
#pragma once

#include "base/table.h"
#include "print/output.h"

void hl_csv_value(struct hl_buffer *out, struct hl_value value);
void hl_csv_header(struct hl_output *output, const struct hl_table *table);
void hl_csv_rows(struct hl_output *output, const struct hl_table *table, size_t top);
