/* The columns of `report -F`: each row's cost, split by one part of the data-source word. */
#pragma once

#include "analysis/collect/grouping.h"
#include "base/table.h"
#include "base/text.h"

enum { HL_MOST_BREAKDOWN_COLUMNS = 48 };

/* The bit of "cache", "snoop" and so on in a set of breakdowns; 0 for any other name. */
unsigned hl_breakdown_named(struct hl_span name);

/* For a report by these keys, which are fewer than HL_MOST_KEYS. */
const struct hl_breakdown *hl_collect_breakdown(struct hl_scan *scan, struct hl_key_list keys,
                                                unsigned set);

void hl_breakdown_columns_add(const struct hl_breakdown *breakdown, struct hl_table *table);

/* For a row of the report's grouping. Returns how many values it stored. */
size_t hl_breakdown_fill(const struct hl_breakdown *breakdown, const uint64_t *row,
                         struct hl_value *values);
