/*
 * Packs bundles of events into as few groups as it can find. An event may be in several groups,
 * so this is bin packing with overlap, which is NP-hard: the result is good, not always the best.
 */
#pragma once

#include "metric/plan.h"
#include "metric/plan_rules.h"

struct hl_index_lists HL_ARRAY_OF(struct hl_index_list);

/* One PMU, and the events of a plan as it sees them. */
struct hl_packing {
    const struct hl_plan *plan;
    struct hl_capacity capacity;
    const struct hl_demand *demands; /* for each event of the plan */
};

/* Of the events in both lists together; the second may be NULL. */
enum hl_fit hl_packing_fit(const struct hl_packing *packing, const struct hl_index_list *first,
                           const struct hl_index_list *second);

/* Fills `groups`, so that each bundle is whole in one. False when memory runs out. */
bool hl_pack(const struct hl_packing *packing, const struct hl_index_lists *bundles,
             struct hl_index_lists *groups);

void hl_index_lists_free(struct hl_index_lists *lists);
