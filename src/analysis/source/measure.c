#include "analysis/source/measure.h"

#include "analysis/source/faults.h"
#include "analysis/source/ibs.h"
#include "analysis/source/spe.h"
#include "analysis/source/standard.h"
#include "analysis/source/timer.h"
#include "analysis/source/watchpoint.h"
#include "base/text.h"
#include "perfdata/ibs_events.h"
#include "sample/call_chain.h"
#include "sample/corrections.h"

/* The first that claims an event has it, and the last claims any. */
static const struct hl_sample_source *const sources[] = {
    &hl_timer_source, &hl_fault_source, &hl_watchpoint_source,
    &hl_ibs_source,   &hl_spe_source,   &hl_standard_source,
};

/* No CPU has more. */
enum { MOST_LBR_ENTRIES = 32 };

static size_t lbr_entries(const struct hl_features *features, const struct hl_perf_attr *attr)
{
    const struct hl_recorded_pmu *pmu = hl_features_pmu_of_type(
        features, attr->type == HL_TYPE_HARDWARE ? HL_TYPE_RAW : attr->type);
    uint64_t entries;
    for (size_t at = 0; pmu && at < pmu->capabilities.count; at++) {
        const struct hl_setting *capability = &pmu->capabilities.items[at];
        if (strcmp(capability->name, "branches") == 0 &&
            hl_parse_unsigned(hl_span_of(capability->value), 10, &entries) && entries > 0)
            return (size_t)entries;
    }
    return MOST_LBR_ENTRIES;
}

static enum hl_ip_accuracy ip_accuracy_of(const struct hl_features *features,
                                          const struct hl_perf_attr *attr, enum hl_ibs_unit unit)
{
    /* An interrupt may stop an Arm core anywhere, and the PMU's driver ignores `precise_ip`. */
    static const char *const arm[] = {"aarch64", "arm", NULL};
    if (features->architecture && hl_starts_with_any(features->architecture, arm))
        return HL_IP_SKIDS;
    if (attr->type == HL_TYPE_SOFTWARE)
        return hl_attr_is_clock(attr) ? HL_IP_NEXT : HL_IP_SKIDS;
    if (attr->precise_ip == 1 && unit == HL_IBS_NONE)
        return HL_IP_NEXT;
    /* IBS and POWER's marked events tag an instruction, without being asked for precision. */
    bool is_tagged = unit == HL_IBS_OP || (attr->sample_type & HL_SAMPLE_DATA_SRC &&
                                           attr->sample_type & HL_SAMPLE_ANY_WEIGHT);
    return attr->precise_ip > 0 || is_tagged ? HL_IP_EXACT : HL_IP_SKIDS;
}

struct hl_measure hl_measure_of(const struct hl_recording *recording, uint32_t event)
{
    const struct hl_recorded_event *recorded = &recording->events.items[event];
    uint64_t fields = recorded->layout.fields;
    struct hl_measure measure = {
        .kind =
            fields & (HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC) ? HL_MEASURE_ACCESSES : HL_MEASURE_CODE,
        .fields = fields,
        .ibs_unit = hl_features_ibs_unit(&recording->features, recorded),
        /* With --call-graph dwarf, perf 6.1 asks any event for a data source. */
        .sums_periods =
            !(fields & HL_SAMPLE_DATA_SRC) ||
            (hl_layout_has_stack_copy(&recorded->layout) && !(fields & HL_SAMPLE_ANY_WEIGHT)),
        .has_latency = fields & HL_SAMPLE_ANY_WEIGHT,
        .has_instruction_latency = fields & HL_SAMPLE_WEIGHT_STRUCT,
        .has_stage_latency = fields & HL_SAMPLE_WEIGHT_STRUCT,
        .has_callers = fields & HL_SAMPLE_CALLCHAIN ||
                       hl_layout_has_stack_copy(&recorded->layout) ||
                       hl_layout_has_lbr_calls(&recorded->layout),
        .most_frames = recorded->attr.sample_max_stack ? recorded->attr.sample_max_stack
                                                       : HL_USUAL_MOST_CHAIN_FRAMES,
        .most_lbr_calls = lbr_entries(&recording->features, &recorded->attr),
    };
    unsigned errata = hl_features_errata(&recording->features);
    measure.field_errata = hl_errata_of_fields(errata, &recorded->attr, measure.ibs_unit);
    measure.has_late_chain = errata & HL_ERRATUM(LATE_CALL_CHAIN) &&
                             recorded->attr.type != HL_TYPE_SOFTWARE &&
                             (recorded->attr.precise_ip > 0 || measure.ibs_unit != HL_IBS_NONE);
    measure.ip_accuracy = ip_accuracy_of(&recording->features, &recorded->attr, measure.ibs_unit);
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
        [HL_MEASURE_WATCH_HITS] = "watch-hits",
    };
    return names[kind];
}
