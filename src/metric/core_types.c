#include "metric/core_types.h"

/* The kinds of core that could count it, a bit for each. */
static uint32_t types_of(const struct hl_sources *sources, const struct hl_reading *readings,
                         uint32_t number)
{
    const struct hl_source *source = &sources->list.items[number];
    uint32_t types = readings[number].state >= HL_READING_NOT_COUNTED ? source->core_type : 0;
    for (uint32_t at = 0; source->of_core_types && at < source->part_count; at++)
        types |= types_of(sources, readings, source->parts[at]);
    return types;
}

static uint32_t part_on(const struct hl_sources *sources, uint32_t number, uint32_t type)
{
    const struct hl_source *source = &sources->list.items[number];
    for (uint32_t at = 0; source->of_core_types && at < source->part_count; at++) {
        if (sources->list.items[source->parts[at]].core_type == type)
            return source->parts[at];
    }
    return number;
}

static bool is_free(const struct hl_binding *binding, size_t event)
{
    return binding->chosen[event] != HL_NO_SOURCE && !binding->names_pmu[event];
}

struct hl_core_alignment hl_align_core_types(const struct hl_binding *binding,
                                             const struct hl_sources *sources,
                                             const struct hl_reading *readings)
{
    struct hl_core_alignment alignment = {.is_possible = true};
    if (sources->core_types.count < 2)
        return alignment;
    size_t count = binding->metric->program->event_count;
    memcpy(binding->sources, binding->chosen, count * sizeof(*binding->sources));

    uint32_t common = UINT32_MAX, any = 0;
    for (size_t at = 0; at < binding->metric->event_count; at++) {
        uint32_t types =
            is_free(binding, at) ? types_of(sources, readings, binding->chosen[at]) : 0;
        common &= types ? types : UINT32_MAX;
        any |= types;
    }
    if (any == 0 || common == any)
        return alignment;
    if (__builtin_popcount(common) != 1)
        return (struct hl_core_alignment){.is_possible = false};

    for (size_t at = 0; at < count; at++) {
        if (is_free(binding, at))
            binding->sources[at] = part_on(sources, binding->chosen[at], common);
    }
    alignment.only = sources->core_types.items[__builtin_ctz(common)];
    return alignment;
}
