/*
 * Counts in Prometheus's text format. Events become counters that grow from one interval to the
 * next; metrics and coverage are gauges of the latest interval. A zeroed exposition is empty.
 */
#pragma once

#include "base/buffer.h"
#include "base/names.h"
#include "metric/evaluator.h"

enum hl_prometheus_family {
    HL_PROMETHEUS_EVENT,
    HL_PROMETHEUS_EVENT_COVERAGE,
    HL_PROMETHEUS_METRIC,
    HL_PROMETHEUS_METRIC_COVERAGE,
    HL_PROMETHEUS_FAMILY_COUNT,
};

struct hl_prometheus_series {
    double total;
    bool has_total;
    uint64_t last_interval; /* from 1 */
};

struct hl_prometheus {
    struct hl_names labels; /* of each series that has been seen */
    HL_ARRAY(struct hl_prometheus_series) series;
    uint64_t finished_intervals;
    /* The lines of one family must be adjacent. */
    struct hl_buffer families[HL_PROMETHEUS_FAMILY_COUNT];
    struct hl_buffer scratch;
};

/* Both are false when memory runs out. */
bool hl_prometheus_add(struct hl_prometheus *exposition, const struct hl_results *results,
                       const struct hl_occasion *occasion);

/* Appends the whole text of this interval to `out`, and starts the next. */
bool hl_prometheus_end_interval(struct hl_prometheus *exposition, struct hl_buffer *out);

void hl_prometheus_free(struct hl_prometheus *exposition);
