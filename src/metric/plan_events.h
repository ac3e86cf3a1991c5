/* The planner's first step: from what was asked for to the distinct events of a plan. */
#pragma once

#include "metric/plan_pack.h"

/* Fills the plan's `encoded`, `events` and `metrics`, and lists the groups that were typed. */
bool hl_plan_gather(struct hl_plan *plan, const struct hl_plan_request *request,
                    struct hl_index_lists *typed_groups, const char **faulty,
                    struct hl_error *error);

/* The slots event beside a top-down event, or HL_NO_INDEX. */
size_t hl_plan_find_slots(const struct hl_plan *plan, size_t topdown);

/* Whether two events are opened on the same units and CPUs, as those of one group must be. */
bool hl_plan_same_home(const struct hl_plan *plan, size_t first, size_t second);
