#include "analysis/measure.h"

#include "perfdata/extension.h"
#include "perfdata/ibs_events.h"

static bool is_software(const struct hl_attr *attr, enum hl_software_config config)
{
    return attr->type == HL_TYPE_SOFTWARE && attr->config == config;
}

static bool is_decoded_timer(const struct hl_features *features, const struct hl_attr *attr)
{
    const uint64_t fields = HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC | HL_SAMPLE_RAW;
    const char *source = hl_features_property(features, HL_PROPERTY_SOURCE);
    return is_software(attr, HL_SOFTWARE_CPU_CLOCK) && (attr->sample_type & fields) == fields &&
           source && strcmp(source, HL_SAMPLED_BY_TIMER) == 0;
}

static enum hl_measure_kind kind_of(const struct hl_features *features, const struct hl_attr *attr)
{
    if (is_decoded_timer(features, attr))
        return HL_MEASURE_TIME;
    if (is_software(attr, HL_SOFTWARE_PAGE_FAULTS) || is_software(attr, HL_SOFTWARE_MINOR_FAULTS) ||
        is_software(attr, HL_SOFTWARE_MAJOR_FAULTS))
        return attr->sample_type & HL_SAMPLE_ADDR ? HL_MEASURE_PAGE_FAULTS : HL_MEASURE_CODE;
    return attr->sample_type & (HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC) ? HL_MEASURE_ACCESSES
                                                                     : HL_MEASURE_CODE;
}

struct hl_measure hl_measure_of(const struct hl_recording *recording, uint32_t event)
{
    const struct hl_attr *attr = &recording->events.items[event].attr;
    struct hl_measure measure = {
        .kind = kind_of(&recording->features, attr),
        .ibs_unit = hl_features_ibs_unit(&recording->features, &recording->events.items[event]),
        .sums_periods = !(attr->sample_type & HL_SAMPLE_DATA_SRC),
        .has_latency = attr->sample_type & HL_SAMPLE_ANY_WEIGHT,
        .has_callers = attr->sample_type & HL_SAMPLE_CALLCHAIN,
    };
    measure.has_ibs_registers =
        measure.ibs_unit != HL_IBS_NONE && attr->sample_type & HL_SAMPLE_RAW;
    if (measure.has_ibs_registers && measure.ibs_unit == HL_IBS_OP) {
        measure.kind = HL_MEASURE_ACCESSES;
        measure.sums_periods = false;
        measure.has_latency = true;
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
