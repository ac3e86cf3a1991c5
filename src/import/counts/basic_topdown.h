/* Counts that were picked by hand often lack an event of the vendor's top level, but allow ours. */
#pragma once

#include "import/counts/snapshot.h"
#include "metric/set.h"

/* Adds the built-in top-down metrics to `set` if they say more of `place` than the vendor's do. */
bool hl_consider_basic_topdown(struct hl_metric_set *set, struct hl_metric_library *library,
                               const struct hl_counts_place *place, struct hl_error *error);
