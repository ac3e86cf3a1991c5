/* For each row of a grouping, what most of its typed cost owes its type to. */
#pragma once

#include "analysis/collect/grouping.h"

struct hl_row_evidence;

/* NULL, and no failure, unless the keys name data and lack `evidence` itself. */
const struct hl_row_evidence *hl_collect_row_evidence(struct hl_scan *scan,
                                                      struct hl_key_list keys);

/* `row` is of a grouping by the same keys. NULL for a row without a type. */
const char *hl_row_evidence(const struct hl_row_evidence *evidence, const uint64_t *row);
