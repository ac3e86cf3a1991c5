/* The text layout of counts and metrics (metric/rows.h): one line each, value first. */
#pragma once

#include "base/table.h"
#include "print/output.h"

/* Widths do not depend on the rows, so the pieces of a long series line up. */
void hl_text_counts(struct hl_output *output, const struct hl_table *table, size_t top);
