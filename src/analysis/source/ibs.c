#include "analysis/source/ibs.h"

#include "perfdata/ibs_events.h"
#include "sample/corrections.h"
#include "sample/ibs_access.h"
#include "sample/ibs_read.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    (void)event;
    if (measure->ibs_unit == HL_IBS_NONE || !(measure->fields & HL_SAMPLE_RAW))
        return false;
    measure->ibs_cpu = hl_features_ibs_cpu(features);
    if (measure->ibs_unit == HL_IBS_OP) {
        measure->kind = HL_MEASURE_ACCESSES;
        measure->sums_periods = false;
        measure->has_latency = measure->has_instruction_latency = true;
    }
    return true;
}

bool hl_ibs_registers_of(const struct hl_measure *measure, const struct hl_access *access,
                         bool swapped, struct hl_ibs_sample *registers)
{
    return measure->source == &hl_ibs_source &&
           hl_ibs_read(measure->ibs_unit,
                       hl_cursor_over(access->raw.data, access->raw.size, swapped), registers);
}

/* The registers fill in the fields that were not sampled, and say which ones not to believe. */
static void decode(const struct hl_measure *measure, const struct hl_sample *sample,
                   struct hl_access *access)
{
    struct hl_ibs_sample registers;
    access->raw = sample->raw;
    if (!hl_ibs_registers_of(measure, access, sample->swapped, &registers))
        return;
    struct hl_ibs_access ibs = hl_ibs_access(&measure->ibs_cpu, &registers);
    if (!(measure->fields & HL_SAMPLE_IP) || !ibs.has_ip) {
        access->ip = access->access_ip = ibs.ip;
        access->flags = ibs.has_ip ? 0 : HL_ACCESS_NO_IP;
    }
    if (registers.unit != HL_IBS_OP)
        return;

    bool is_empty = hl_ibs_left_fields_empty(measure->field_errata, access->source);
    if (is_empty)
        access->source = ibs.data_source;
    if (!(measure->fields & HL_SAMPLE_ANY_WEIGHT) || (is_empty && access->latency == 0))
        access->latency = ibs.latency;
    access->instruction_latency = ibs.tag_to_retire;
    access->address = ibs.address;
    access->physical_address = ibs.physical_address;
    access->size = ibs.size;
    access->ibs_locality = (uint8_t)ibs.locality;
    if (!ibs.has_address && hl_access_direction(access))
        access->flags |= HL_ACCESS_INVALID_ADDRESS;
}

const struct hl_sample_source hl_ibs_source = {.claim = claim, .decode = decode};
