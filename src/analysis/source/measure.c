#include "analysis/source/measure.h"

#include "analysis/source/faults.h"
#include "analysis/source/ibs.h"
#include "analysis/source/standard.h"
#include "analysis/source/timer.h"
#include "perfdata/ibs_events.h"

/* The first that claims an event has it, and the last claims any. */
static const struct hl_sample_source *const sources[] = {
    &hl_timer_source,
    &hl_fault_source,
    &hl_ibs_source,
    &hl_standard_source,
};

struct hl_measure hl_measure_of(const struct hl_recording *recording, uint32_t event)
{
    const struct hl_recorded_event *recorded = &recording->events.items[event];
    uint64_t fields = recorded->attr.sample_type;
    struct hl_measure measure = {
        .kind =
            fields & (HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC) ? HL_MEASURE_ACCESSES : HL_MEASURE_CODE,
        .fields = fields,
        .ibs_unit = hl_features_ibs_unit(&recording->features, recorded),
        .sums_periods = !(fields & HL_SAMPLE_DATA_SRC),
        .has_latency = fields & HL_SAMPLE_ANY_WEIGHT,
        .has_callers = fields & HL_SAMPLE_CALLCHAIN,
    };
    for (size_t at = 0; !measure.source && at < HL_COUNT(sources); at++) {
        if (sources[at]->claim(&recording->features, recorded, &measure))
            measure.source = sources[at];
    }
    return measure;
}

const char *hl_measure_name(enum hl_measure_kind kind)
{
    static const char *const names[] = {
        [HL_MEASURE_CODE] = "code",
        [HL_MEASURE_ACCESSES] = "accesses",
        [HL_MEASURE_TIME] = "time",
        [HL_MEASURE_PAGE_FAULTS] = "page-faults",
    };
    return names[kind];
}
