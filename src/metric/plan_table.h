/* A plan as a table: a row for each member of each group, then one for each metric. */
#pragma once

#include "base/table.h"
#include "metric/plan.h"

/* `request` is the one that the plan was made from. */
struct hl_table *hl_plan_table(const struct hl_plan *plan, const struct hl_plan_request *request,
                               struct hl_error *error);
