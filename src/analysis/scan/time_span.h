/* Collects the times of the first and last samples. */
#pragma once

#include "analysis/scan/collector.h"
#include "analysis/scan/times.h"

struct hl_time_span {
    struct hl_collector collector;
    bool has_times;
    struct hl_number_range times; /* zeros without any */
};

extern const struct hl_collector_ops hl_time_span_ops;
