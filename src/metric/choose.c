#include "metric/choose.h"

#include <string.h>

/* How a source differs from what was asked for. They add up, and the least wins. */
enum {
    OTHER_PMU_SPELLING = 1,
    OTHER_NAME = 2,
    OTHER_MODIFIERS = 4,
    NO_MATCH = 8,
};

struct wish {
    struct hl_event_key key;
    const char *core_type; /* the metric's, or NULL */
    uint32_t event;
    uint32_t generic;
    bool identified;
    struct hl_event_identity identity;
    uint32_t *candidates; /* the sources that match best, ascending */
    size_t candidate_count;
};

static unsigned name_difference(const struct wish *wish, const struct hl_source *source)
{
    if (source->event == wish->event)
        return 0;
    if (source->event == wish->generic ||
        (source->generic == wish->event && wish->event != HL_NO_NAME))
        return OTHER_NAME;
    bool same_code = wish->identified && source->identified &&
                     memcmp(&wish->identity, &source->identity, sizeof(wish->identity)) == 0;
    return same_code ? OTHER_NAME : NO_MATCH;
}

static unsigned pmu_difference(const struct wish *wish, const struct hl_source *source)
{
    const char *wanted = wish->key.pmu, *actual = source->key.pmu;
    if (!*wanted && wish->core_type && (hl_is_core_type(actual) || source->of_core_types))
        wanted = wish->core_type;
    if (!*wanted)
        return source->is_part ? NO_MATCH : 0;
    if (strcmp(wanted, actual) == 0)
        return 0;
    if (source->is_part || source->of_core_types)
        return NO_MATCH;
    /* perf leaves the PMU out when it merges units, and a machine may have but one. */
    struct hl_span family = {actual, hl_pmu_family_length(hl_span_of(actual))};
    bool all_units = hl_pmu_family_length(hl_span_of(wanted)) == strlen(wanted);
    return (!*actual && !source->key.is_raw && (all_units || hl_is_core_type(wanted))) ||
                   hl_span_is(family, wanted)
               ? OTHER_PMU_SPELLING
               : NO_MATCH;
}

/* Without privilege everything is counted with :u, which is better than nothing. */
static unsigned modifier_difference(unsigned wanted, unsigned actual)
{
    if (wanted == actual)
        return 0;
    unsigned binding = HL_KEY_RETIRE_LATENCY;
    if (wanted & HL_KEY_PRIVILEGE)
        binding |= HL_KEY_PRIVILEGE;
    if (wanted & HL_KEY_GUEST)
        binding |= HL_KEY_GUEST;
    return (wanted ^ actual) & binding ? NO_MATCH : OTHER_MODIFIERS;
}

static bool make_wish(const struct hl_sources *sources, const char *event, const char *pmu,
                      struct hl_arena *arena, struct wish *wish)
{
    if (!hl_event_key_parse(event, NULL, arena, &wish->key))
        return false;
    const struct hl_metric_context *context = sources->context;
    const char *generic = hl_event_key_generic(wish->key.event);
    wish->core_type = pmu;
    wish->event = hl_names_find(&sources->events, wish->key.event, strlen(wish->key.event));
    wish->generic =
        generic ? hl_names_find(&sources->events, generic, strlen(generic)) : HL_NO_NAME;
    wish->identified = sources->has_raw && context->identify &&
                       context->identify(context->data, event, pmu, &wish->identity);
    return true;
}

static bool find_candidates(const struct hl_sources *sources, struct wish *wish, uint32_t *scratch,
                            struct hl_arena *arena)
{
    if (wish->event == HL_NO_NAME && wish->generic == HL_NO_NAME && !wish->identified)
        return true;
    unsigned least = NO_MATCH - 1;
    for (uint32_t at = 0; at < sources->list.count; at++) {
        const struct hl_source *source = &sources->list.items[at];
        unsigned difference = name_difference(wish, source);
        if (difference == NO_MATCH)
            continue;
        difference += pmu_difference(wish, source) +
                      modifier_difference(wish->key.modifiers, source->key.modifiers);
        if (difference < least)
            wish->candidate_count = 0;
        if (difference <= least) {
            least = difference;
            scratch[wish->candidate_count++] = at;
        }
    }
    if (wish->candidate_count > 0)
        wish->candidates = hl_arena_copy(arena, scratch, wish->candidate_count * sizeof(*scratch));
    return wish->candidates || wish->candidate_count == 0;
}

static uint32_t group_of(const struct hl_sources *sources, uint32_t source)
{
    return sources->list.items[source].counter.group;
}

/* A member of the first group that holds the most of the events, or HL_NO_SOURCE. */
static bool find_own_group(const struct hl_sources *sources, const struct wish *wishes,
                           size_t count, uint32_t *anchor)
{
    struct tally {
        uint32_t events;
        uint32_t last_wish;
        uint32_t member;
    };
    struct hl_map groups = hl_map_make(1, sizeof(struct tally));
    struct tally best = {.member = HL_NO_SOURCE};
    for (uint32_t nth = 0; nth < count; nth++) {
        for (size_t at = 0; at < wishes[nth].candidate_count; at++) {
            uint32_t source = wishes[nth].candidates[at];
            uint64_t group = group_of(sources, source);
            bool added;
            struct tally *tally = hl_map_insert(&groups, &group, &added);
            if (!tally) {
                hl_map_free(&groups);
                return false;
            }
            if (added || tally->last_wish != nth)
                *tally = (struct tally){tally->events + 1, nth, source};
            if (tally->events > best.events ||
                (tally->events == best.events && tally->member < best.member))
                best = *tally;
        }
    }
    hl_map_free(&groups);
    *anchor = best.member;
    return true;
}

/* The candidate in the anchor's group, else the nearest; one in the anchor's modes comes first. */
static uint32_t choose_near(const struct hl_sources *sources, const struct wish *wish,
                            uint32_t anchor)
{
    if (anchor == HL_NO_SOURCE)
        return wish->candidate_count > 0 ? wish->candidates[0] : HL_NO_SOURCE;
    const struct hl_source *list = sources->list.items;
    uint32_t chosen = HL_NO_SOURCE;
    uint64_t least = UINT64_MAX;
    for (size_t at = 0; at < wish->candidate_count; at++) {
        uint32_t source = wish->candidates[at];
        uint64_t cost = source > anchor ? source - anchor : anchor - source;
        cost |= (uint64_t)(group_of(sources, source) != group_of(sources, anchor)) << 32;
        cost |= (uint64_t)(list[source].key.modifiers != list[anchor].key.modifiers) << 33;
        if (cost < least) {
            least = cost;
            chosen = source;
        }
    }
    return chosen;
}

bool hl_sources_choose(const struct hl_sources *sources, const char *const *events, size_t count,
                       size_t needed, const char *pmu, uint32_t *chosen, bool *names_pmu)
{
    struct hl_arena arena = {0};
    struct wish *wishes = hl_arena_alloc(&arena, count + 1, sizeof(*wishes));
    uint32_t *scratch = hl_arena_alloc(&arena, sources->list.count + 1, sizeof(*scratch));
    bool done = wishes && scratch;
    for (size_t at = 0; done && at < count; at++)
        done = make_wish(sources, events[at], pmu, &arena, &wishes[at]) &&
               find_candidates(sources, &wishes[at], scratch, &arena);

    uint32_t anchor = HL_NO_SOURCE;
    done = done && find_own_group(sources, wishes, needed, &anchor);
    for (size_t at = 0; done && at < count; at++) {
        chosen[at] = choose_near(sources, &wishes[at], anchor);
        names_pmu[at] = pmu || *wishes[at].key.pmu;
    }
    hl_arena_free(&arena);
    return done;
}
