/* The layout of perf stat --metric-only: a column for each metric, and a line for each place. */
#pragma once

#include "base/buffer.h"
#include "metric/result.h"

struct hl_metric_columns {
    const char *separator;    /* NULL for aligned text */
    bool with_cpu_count;      /* after the scope */
    struct hl_buffer heading; /* the last one; it is written again when it changes */
};

/* `results` are of metrics only. A value that is missing or invalid leaves a separated field empty.
 */
void hl_metric_columns_add(struct hl_buffer *out, struct hl_metric_columns *columns,
                           const struct hl_results *results, const struct hl_occasion *occasion,
                           uint32_t cpu_count);
