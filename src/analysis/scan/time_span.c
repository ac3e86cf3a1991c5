#include "analysis/scan/time_span.h"

static bool start(const struct hl_collector *collector, void *state)
{
    (void)collector;
    *(struct hl_number_range *)state = (struct hl_number_range){HL_NO_TIME, 0};
    return true;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    (void)collector;
    struct hl_number_range *times = state;
    for (size_t at = 0; at < batch->count; at++) {
        uint64_t time = batch->accesses[at].time;
        times->first = HL_MIN(times->first, time);
        times->last = HL_MAX(times->last, time == HL_NO_TIME ? 0 : time);
    }
    return true;
}

static bool merge(struct hl_collector *collector, void *state)
{
    struct hl_time_span *span = (struct hl_time_span *)collector;
    const struct hl_number_range *times = state;
    if (times->first == HL_NO_TIME)
        return true;
    span->times.first = span->has_times ? HL_MIN(span->times.first, times->first) : times->first;
    span->times.last = HL_MAX(span->times.last, times->last);
    span->has_times = true;
    return true;
}

const struct hl_collector_ops hl_time_span_ops = {
    .size = sizeof(struct hl_time_span),
    .state_size = sizeof(struct hl_number_range),
    .start = start,
    .add = add,
    .merge = merge,
};
