#include "count/tool_events.h"

#include <math.h>

#include "count/state.h"

static double tool_value(enum hl_tool_event tool, const struct hl_metric_context *context,
                         const struct hl_occasion *occasion)
{
    static const enum hl_literal literals[] = {
        [HL_TOOL_HAS_PMEM] = HL_LITERAL_HAS_PMEM,
        [HL_TOOL_NUM_CORES] = HL_LITERAL_NUM_CORES,
        [HL_TOOL_NUM_CPUS] = HL_LITERAL_NUM_CPUS,
        [HL_TOOL_NUM_CPUS_ONLINE] = HL_LITERAL_NUM_CPUS_ONLINE,
        [HL_TOOL_NUM_DIES] = HL_LITERAL_NUM_DIES,
        [HL_TOOL_NUM_PACKAGES] = HL_LITERAL_NUM_PACKAGES,
        [HL_TOOL_SLOTS] = HL_LITERAL_SLOTS,
        [HL_TOOL_SMT_ON] = HL_LITERAL_SMT_ON,
        [HL_TOOL_SYSTEM_TSC_FREQ] = HL_LITERAL_SYSTEM_TSC_FREQ,
        [HL_TOOL_CORE_WIDE] = HL_LITERAL_CORE_WIDE,
        [HL_TOOL_TARGET_CPU] = HL_LITERAL_TARGET_CPU,
    };
    switch (tool) {
    case HL_TOOL_DURATION_TIME:
        return occasion->elapsed * 1e9;
    case HL_TOOL_USER_TIME:
        return occasion->user * 1e9;
    case HL_TOOL_SYSTEM_TIME:
        return occasion->system * 1e9;
    default:
        return tool >= HL_TOOL_HAS_PMEM && tool < HL_COUNT(literals)
                   ? context->literals[literals[tool]]
                   : NAN;
    }
}

static struct hl_reading tool_reading(enum hl_tool_event tool,
                                      const struct hl_metric_context *context,
                                      const struct hl_occasion *occasion)
{
    double value = tool_value(tool, context, occasion);
    if (!(value >= 0 && value < 0x1p63))
        return (struct hl_reading){HL_READING_UNSUPPORTED,
                                   .note = tool <= HL_TOOL_SYSTEM_TIME
                                               ? "known only for the whole run of a command"
                                               : "this machine does not tell"};
    uint64_t elapsed = (uint64_t)llround(occasion->elapsed * 1e9);
    return hl_reading_make((uint64_t)llround(value), elapsed, elapsed, 1);
}

void hl_set_tool_readings(const struct hl_counters *counters,
                          const struct hl_metric_context *context,
                          const struct hl_occasion *occasion, struct hl_reading *readings)
{
    for (size_t counter = 0; counter < counters->list.count; counter++) {
        const struct hl_event *event = hl_counter_unit(counters, counter, 0);
        if (event && event->kind == HL_EVENT_TOOL)
            readings[counter] =
                tool_reading((enum hl_tool_event)event->attr.config, context, occasion);
    }
}
