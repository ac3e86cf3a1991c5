#include "analysis/source/spe.h"

#include "sample/spe_access.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    const struct hl_recorded_pmu *pmu = hl_features_pmu_of_type(features, event->attr.type);
    if (!event->is_spe_trace && !hl_is_spe_pmu(pmu ? pmu->name : event->name))
        return false;
    measure->ip_accuracy = HL_IP_EXACT;
    measure->has_instruction_latency = measure->has_stage_latency = false;
    return true;
}

const struct hl_sample_source hl_spe_source = {.claim = claim};
