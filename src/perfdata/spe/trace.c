#include "perfdata/spe/trace.h"

const struct hl_spe_cpu *hl_spe_cpu_of(const struct hl_spe_trace *trace, uint32_t number)
{
    const struct hl_spe_cpu *cpu = hl_map_find(&trace->cpus, &(uint64_t){number});
    return cpu ? cpu : &trace->any_cpu;
}

#define FROM_EVENTS \
    "so levels come from cache events alone, which do not tell memory from other caches"

void hl_warn_of_unknown_core(struct hl_warnings *warnings, uint64_t midr)
{
    if (midr == 0)
        hl_warn(warnings,
                "it is not known which kind of core wrote the Arm SPE records, " FROM_EVENTS);
    else
        hl_warn(warnings,
                "the Arm SPE data sources of this core (MIDR 0x%" PRIx64
                ") are not known, " FROM_EVENTS,
                midr);
}

void hl_spe_trace_free(struct hl_spe_trace *trace)
{
    if (!trace)
        return;
    for (size_t at = 0; at < trace->cpus.count; at++)
        hl_schedule_free(&((struct hl_spe_cpu *)hl_map_value_at(&trace->cpus, at))->schedule);
    hl_map_free(&trace->cpus);
    hl_array_free(&trace->owners);
    hl_array_free(&trace->buffers);
    hl_array_free(&trace->pieces);
    free(trace);
}
