#include "event/libpfm/settle.h"

#include <inttypes.h>
#include <string.h>

#define SELECT_AND_MASK UINT64_C(0xffff)

bool hl_libpfm_prevails(enum hl_event_kind kind, const uint64_t vendors[2],
                        const uint64_t theirs[2])
{
    return kind != HL_EVENT_CORE &&
           ((theirs[0] & ~vendors[0] & ~SELECT_AND_MASK) | (theirs[1] & ~vendors[1])) != 0;
}

static bool has_pmu(const struct hl_event *events, size_t count, const char *pmu)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(events[i].pmu, pmu) == 0)
            return true;
    return false;
}

/* libpfm4 often adds a filter, an extended select or the number of a counter. */
static bool only_adds_to(const struct hl_perf_attr *vendors, const struct hl_perf_attr *theirs)
{
    return ((vendors->config ^ theirs->config) & (vendors->config | SELECT_AND_MASK)) == 0 &&
           (vendors->config1 == 0 || vendors->config1 == theirs->config1);
}

static bool note_contradiction(struct hl_event_list *list, const struct hl_event *vendors,
                               size_t first)
{
    if (only_adds_to(&vendors->attr, &list->events.items[first].attr))
        return true;
    const char *caveat = hl_arena_format(
        &list->arena,
        "%s has the value of libpfm4's table; the vendor's gives %s/config=%#" PRIx64
        ",config1=%#" PRIx64 "/",
        vendors->text, vendors->pmu, (uint64_t)vendors->attr.config,
        (uint64_t)vendors->attr.config1);
    for (size_t i = first; i < list->events.count; i++)
        list->events.items[i].caveat = caveat;
    return caveat != NULL;
}

bool hl_settle_readings(struct hl_request *request, size_t first, size_t middle, bool has_prefix)
{
    struct hl_event_list *list = request->list;
    struct hl_event *events = list->events.items;
    bool is_core = events[first].kind == HL_EVENT_CORE;
    const uint64_t vendors[] = {events[first].attr.config, events[first].attr.config1};
    const uint64_t theirs[] = {events[middle].attr.config, events[middle].attr.config1};
    /* libpfm4 puts free-running counters, which the kernel has apart, on an ordinary unit. */
    bool keeps_vendors =
        !has_prefix && (!hl_libpfm_prevails(events[first].kind, vendors, theirs) ||
                        !has_pmu(events + middle, list->events.count - middle, events[first].pmu));
    if (!keeps_vendors && !note_contradiction(list, &events[first], middle))
        return hl_fail_memory(request->scanner.error);

    size_t kept = keeps_vendors ? middle : first;
    for (size_t i = middle; i < list->events.count; i++) {
        /* On a hybrid CPU, each table may have the name for one kind of core. */
        if (keeps_vendors && (!is_core || has_pmu(events + first, middle - first, events[i].pmu)))
            continue;
        events[kept] = events[i];
        events[kept].leader = kept;
        kept++;
    }
    list->events.count = kept;
    return true;
}
