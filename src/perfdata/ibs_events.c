#include "perfdata/ibs_events.h"

struct hl_ibs_cpu hl_features_ibs_cpu(const struct hl_features *features)
{
    struct hl_ibs_cpu cpu = {0};
    hl_ibs_cpu_set_cpuid(&cpu, features->cpuid);
    const struct hl_recorded_pmu *pmu = hl_features_pmu_named(features, "ibs_op");
    for (size_t i = 0; pmu && i < pmu->capabilities.count; i++)
        cpu.capabilities |= hl_ibs_capability_named(pmu->capabilities.items[i].name);
    return cpu;
}

enum hl_ibs_unit hl_features_ibs_unit(const struct hl_features *features,
                                      const struct hl_recorded_event *event)
{
    const struct hl_recorded_pmu *pmu = hl_features_pmu_of_type(features, event->attr.type);
    return hl_ibs_unit_of_pmu(pmu ? pmu->name : event->name);
}
