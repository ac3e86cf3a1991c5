/* Whether demands fit a PMU together: a bipartite matching of events to counters. */
#pragma once

#include "metric/plan_rules.h"

/* When they fit, `assigned` (which may be NULL) gets a counter for each, or -1 for none. */
enum hl_fit hl_demands_fit(const struct hl_capacity *capacity, const struct hl_demand *demands,
                           size_t count, int *assigned);

/* A clause about "its events", with the remedy if there is one. */
const char *hl_fit_reason(enum hl_fit fit);
