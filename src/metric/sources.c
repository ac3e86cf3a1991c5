#include "metric/sources.h"

#include <string.h>

enum { MOST_CORE_TYPES = 32 };

/* Formulas see what a counter counted, as in perf: time in nanoseconds, traffic in lines. */
static const struct {
    const char *unit;
    double factor;
} usual_units[] = {
    {"msec", 1e6},
    {"MiB", 1024.0 * 1024 / 64},
    /* The exception, because the step of an energy counter means nothing to anyone. */
    {"Joules", 1},
};

static double factor_of(const struct hl_counter *counter)
{
    for (size_t at = 0; counter->unit && at < HL_COUNT(usual_units); at++) {
        if (hl_equal_ignoring_case(counter->unit, usual_units[at].unit) &&
            (counter->scale == 0 || usual_units[at].factor == 1))
            return usual_units[at].factor;
    }
    return counter->scale > 0 ? 1 / counter->scale : 1;
}

static uint32_t number_of(struct hl_sources *sources, const char *event)
{
    return hl_names_add(&sources->events, event, strlen(event));
}

static bool number_core_type(struct hl_sources *sources, struct hl_source *source)
{
    struct hl_string_list *types = &sources->core_types;
    size_t at = 0;
    while (at < types->count && strcmp(types->items[at], source->key.pmu) != 0)
        at++;
    if (!hl_is_core_type(source->key.pmu) || at == MOST_CORE_TYPES)
        return true;
    source->core_type = UINT32_C(1) << at;
    return at < types->count || hl_array_push(types, source->key.pmu);
}

static bool add_source(struct hl_sources *sources, const struct hl_counter *counter)
{
    struct hl_source source = {.counter = *counter, .factor = factor_of(counter)};
    if (!hl_event_key_parse(counter->name, counter->pmu, &sources->arena, &source.key))
        return false;
    const char *generic = hl_event_key_generic(source.key.event);
    source.event = number_of(sources, source.key.event);
    source.generic = generic ? number_of(sources, generic) : HL_NO_NAME;
    source.counter.pmu = NULL;
    if (*source.key.pmu) {
        struct hl_span pmu = source.key.written_pmu;
        source.counter.pmu = hl_arena_substring(&sources->arena, pmu.text, pmu.length);
        if (!source.counter.pmu)
            return false;
    }
    sources->has_raw |= source.key.is_raw;
    return source.event != HL_NO_NAME && number_core_type(sources, &source) &&
           hl_array_push(&sources->list, source);
}

/* What the PMUs of a total have in common: "" for kinds of core, "imc" for imc_0 and imc_1. */
static struct hl_span family_of(const struct hl_source *source)
{
    struct hl_span pmu = hl_span_of(source->key.pmu);
    pmu.length = hl_is_core_type(pmu.text) ? 0 : hl_pmu_family_length(pmu);
    return pmu;
}

static bool is_kin(const struct hl_source *left, const struct hl_source *right)
{
    if (left->event != right->event || left->key.modifiers != right->key.modifiers)
        return false;
    struct hl_span one = family_of(left), other = family_of(right);
    return one.length == other.length && memcmp(one.text, other.text, one.length) == 0;
}

static bool is_instance(const struct hl_source *source)
{
    return family_of(source).length < strlen(source->key.pmu);
}

/* The name of a part, without what ties it to one PMU. */
static const char *name_of_total(const struct hl_source *part, const char *family,
                                 struct hl_arena *arena)
{
    const char *name = part->counter.name;
    struct hl_span pmu = part->key.written_pmu, event = part->key.written_name;
    if (pmu.text != name) {
        const char *bracket = strstr(name, " [");
        return bracket ? hl_arena_substring(arena, name, (size_t)(bracket - name)) : name;
    }
    const char *terms = name + pmu.length;
    const char *modifiers = strrchr(name, '/') + 1;
    if (family || part->key.is_raw || strchr(terms, ','))
        return hl_arena_format(arena, "%s%s", family ? family : "cpu", terms);
    return hl_arena_format(arena, "%.*s%s%s", (int)(modifiers - 1 - event.text), event.text,
                           *modifiers ? ":" : "", modifiers);
}

static bool add_total(struct hl_sources *sources, const uint32_t *parts, uint32_t part_count)
{
    const struct hl_source *first = &sources->list.items[parts[0]];
    struct hl_counter counter = first->counter;
    bool of_core_types = hl_is_core_type(first->key.pmu);
    counter.pmu = of_core_types
                      ? NULL
                      : hl_arena_substring(&sources->arena, first->counter.pmu,
                                           hl_pmu_family_length(hl_span_of(first->counter.pmu)));
    counter.name = name_of_total(first, counter.pmu, &sources->arena);
    if (!counter.name || (!of_core_types && !counter.pmu) || !add_source(sources, &counter))
        return false;
    struct hl_source *total = &sources->list.items[sources->list.count - 1];
    total->of_core_types = of_core_types;
    total->parts = parts;
    total->part_count = part_count;
    return true;
}

/* Takes the first free counter of each PMU that counts what `first` does. */
static uint32_t gather_parts(const struct hl_sources *sources, uint32_t first, size_t count,
                             uint32_t *parts)
{
    const struct hl_source *list = sources->list.items;
    uint32_t part_count = 0;
    for (uint32_t at = first; at < count; at++) {
        if (list[at].is_part || !is_kin(&list[first], &list[at]) || !is_instance(&list[at]))
            continue;
        uint32_t taken = 0;
        while (taken < part_count && strcmp(list[parts[taken]].key.pmu, list[at].key.pmu) != 0)
            taken++;
        if (taken == part_count)
            parts[part_count++] = at;
    }
    return part_count;
}

/* Our own saved results hold their totals already. */
static bool find_saved_total(struct hl_sources *sources, const uint32_t *parts, uint32_t part_count,
                             size_t count)
{
    uint32_t part = parts[0];
    struct hl_source *list = sources->list.items;
    bool found = false;
    for (size_t at = 0; at < count; at++) {
        if (is_kin(&list[part], &list[at]) && !is_instance(&list[at])) {
            list[at].of_core_types = hl_is_core_type(list[part].key.pmu);
            list[at].parts = parts;
            list[at].part_count = part_count;
            found = true;
        }
    }
    return found;
}

static bool add_totals(struct hl_sources *sources, size_t count)
{
    uint32_t *parts = hl_arena_alloc(&sources->arena, count + 1, sizeof(*parts));
    if (!parts)
        return false;
    for (uint32_t first = 0; first < count; first++) {
        if (sources->list.items[first].is_part || !is_instance(&sources->list.items[first]))
            continue;
        uint32_t part_count = gather_parts(sources, first, count, parts);
        if (part_count < 2)
            continue;
        for (uint32_t at = 0; at < part_count; at++)
            sources->list.items[parts[at]].is_part = true;
        const uint32_t *kept = hl_arena_copy(&sources->arena, parts, part_count * sizeof(*parts));
        if (!kept || (!find_saved_total(sources, kept, part_count, count) &&
                      !add_total(sources, kept, part_count)))
            return false;
    }
    return true;
}

bool hl_sources_build(struct hl_sources *sources, const struct hl_counter *counters, size_t count,
                      const struct hl_metric_context *context)
{
    sources->context = context;
    for (size_t at = 0; at < count; at++) {
        if (!add_source(sources, &counters[at]))
            return false;
    }
    if (!add_totals(sources, count))
        return false;
    for (size_t at = 0; sources->has_raw && context->identify && at < sources->list.count; at++) {
        struct hl_source *source = &sources->list.items[at];
        source->identified =
            source->key.is_raw && context->identify(context->data, source->counter.name,
                                                    source->counter.pmu, &source->identity);
    }
    return true;
}

void hl_sources_free(struct hl_sources *sources)
{
    hl_array_free(&sources->list);
    hl_array_free(&sources->core_types);
    hl_names_free(&sources->events);
    hl_arena_free(&sources->arena);
}
