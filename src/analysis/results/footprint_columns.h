/* A footprint as columns of a table. Its note goes in the table's own `note`. */
#pragma once

#include "analysis/footprint/footprint.h"
#include "base/table.h"

enum { HL_FOOTPRINT_COLUMNS = 6 };

/* In text, a tilde marks the estimates. */
void hl_footprint_columns_add(struct hl_table *table);

/* Stores HL_FOOTPRINT_COLUMNS values, and returns that number. */
size_t hl_footprint_columns_fill(const struct hl_footprint *footprint, struct hl_value *values);
