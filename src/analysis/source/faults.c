#include "analysis/source/faults.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    (void)features;
    uint64_t config = event->attr.config;
    if (event->attr.type != HL_TYPE_SOFTWARE ||
        (config != HL_SOFTWARE_PAGE_FAULTS && config != HL_SOFTWARE_MINOR_FAULTS &&
         config != HL_SOFTWARE_MAJOR_FAULTS))
        return false;
    measure->kind = measure->fields & HL_SAMPLE_ADDR ? HL_MEASURE_PAGE_FAULTS : HL_MEASURE_CODE;
    measure->ip_accuracy = HL_IP_EXACT;
    return true;
}

const struct hl_sample_source hl_fault_source = {.claim = claim};
