/* The text layout of counts and metrics: one line each, value first. */
#pragma once

#include "metric/rows.h"
#include "print/output.h"

/* Widths do not depend on the rows, so the pieces of a long series line up. */
void hl_text_counts(struct hl_output *output, unsigned columns, const struct hl_results *results,
                    const struct hl_occasion *occasion);
