#include "event/groups.h"

#include <string.h>

/* The kernel lets these into any group. */
static bool joins_any_group(const struct hl_event *event)
{
    return event->kind != HL_EVENT_CORE && event->kind != HL_EVENT_UNCORE &&
           event->kind != HL_EVENT_OTHER;
}

/* Moves the events that belong with events[0] to the front, and returns how many there are. */
static size_t gather(struct hl_event *events, size_t count, struct hl_event *spare)
{
    const char *pmu = NULL;
    size_t members = 0;
    size_t others = 0;
    for (size_t i = 0; i < count; i++) {
        if (!pmu && !joins_any_group(&events[i]))
            pmu = events[i].pmu;
        if (joins_any_group(&events[i]) || strcmp(events[i].pmu, pmu) == 0)
            events[members++] = events[i];
        else
            spare[others++] = events[i];
    }
    memcpy(events + members, spare, others * sizeof(*events));
    return members;
}

static bool needs_splitting(const struct hl_event *events, size_t count)
{
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        if (events[i].requests & HL_REQUEST_KEEP_GROUP)
            return false;
        differs |= events[i].pmu != events[0].pmu;
    }
    return differs;
}

bool hl_form_groups(struct hl_event_list *list, size_t first, bool whole, struct hl_error *error)
{
    struct hl_event *events = list->events.items;
    size_t end = list->events.count;
    struct hl_event *spare = NULL;
    if (!whole && needs_splitting(events + first, end - first)) {
        spare = calloc(end - first, sizeof(*spare));
        if (!spare)
            return hl_fail_memory(error);
    }
    for (size_t leader = first; leader < end;) {
        size_t members = spare ? gather(events + leader, end - leader, spare) : end - leader;
        for (size_t i = leader; i < leader + members; i++) {
            events[i].leader = leader;
            events[i].grouped = true;
        }
        leader += members;
    }
    free(spare);
    return true;
}
