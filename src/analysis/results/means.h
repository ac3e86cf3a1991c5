/* The columns weight1 to weight3 of `report -F`: each row's mean of a latency. */
#pragma once

#include "analysis/collect/grouping.h"
#include "base/table.h"
#include "base/text.h"

enum { HL_MEAN_COUNT = 3 };

/* The bit of "weight1", "ins_lat" and so on in a set of means; 0 for any other name. */
unsigned hl_mean_named(struct hl_span name);

/* For a report by these keys, which are fewer than HL_MOST_KEYS. */
const struct hl_means *hl_collect_means(struct hl_scan *scan, struct hl_key_list keys,
                                        unsigned set);

void hl_mean_columns_add(const struct hl_means *means, struct hl_table *table);

/* For a row of the report's grouping. Returns how many values it stored. */
size_t hl_means_fill(const struct hl_means *means, const uint64_t *row, struct hl_value *values);
