#include "perfdata/spe/trace.h"

const struct hl_spe_cpu *hl_spe_cpu_of(const struct hl_spe_trace *trace, uint32_t number)
{
    const struct hl_spe_cpu *cpu = hl_map_find(&trace->cpus, &(uint64_t){number});
    return cpu ? cpu : &trace->any_cpu;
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
