/* Events that no counter stands behind, such as duration_time and num_cpus. */
#pragma once

#include "count/counters.h"
#include "metric/context.h"

/* Sets their readings among those of one scope. */
void hl_set_tool_readings(const struct hl_counters *counters,
                          const struct hl_metric_context *context,
                          const struct hl_occasion *occasion, struct hl_reading *readings);
