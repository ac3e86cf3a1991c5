/* Counts in the layout of `perf stat -x`, for the scripts that read it. */
#pragma once

#include "base/buffer.h"
#include "metric/evaluator.h"

struct hl_separated_layout {
    const char *separator;
    bool with_cpu_count; /* after a core, die, socket or node */
    bool with_spread;
};

/*
 * A line for each result: [time] [scope [CPUs]] value, unit, event, [cgroup] [spread] nanoseconds
 * running, percent running, and last a metric's value and its unit and name.
 */
void hl_separated_counts(struct hl_buffer *out, const struct hl_separated_layout *layout,
                         const struct hl_results *results, const struct hl_occasion *occasion);
