/* What a report by `data` says about each object, besides its samples. */
#pragma once

#include "analysis/collect/grouping.h"
#include "base/table.h"

enum { HL_MOST_DATA_COLUMNS = 16 };

/* For a report by these keys, among which is `data`. */
const struct hl_data_columns *hl_collect_data_columns(struct hl_scan *scan,
                                                      struct hl_key_list keys);

void hl_data_columns_add(struct hl_table *table);

/* For a row of the report's grouping. Returns how many values it stored. */
size_t hl_data_columns_fill(const struct hl_data_columns *columns, const struct hl_grouping *report,
                            const uint64_t *row, struct hl_value *values);
