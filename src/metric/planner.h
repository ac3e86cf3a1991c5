/*
 * Decides which events are counted together. The kernel runs a group whole or not at all, so a
 * metric whose events share a group is exact even under multiplexing; and the fewer groups
 * there are, the longer each runs. Planning opens nothing, so it works for any model.
 */
#pragma once

#include "metric/plan.h"

/*
 * The encoder and the metrics must outlive the plan, which never changes once it is made. When
 * one of `events` does not encode, `*faulty` is that text; otherwise NULL. Free the plan either
 * way.
 */
bool hl_plan_make(struct hl_plan *plan, const struct hl_plan_request *request, const char **faulty,
                  struct hl_error *error);
void hl_plan_free(struct hl_plan *plan);
