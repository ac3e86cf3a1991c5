/* The metrics that a caller named, compiled. Zeroed is empty. */
#pragma once

#include "browse/cpu.h"
#include "metric/set.h"

struct hl_api_metrics {
    struct hl_metric_library library;
    struct hl_metric_set set; /* set its context first */
    struct hl_warnings warnings;
};

/* `selection` is as -M takes it, or NULL for all. */
bool hl_api_metrics_select(struct hl_api_metrics *metrics, const struct hl_cpu *cpu,
                           const char *selection, struct hl_error *cause);
void hl_api_metrics_free(struct hl_api_metrics *metrics);
