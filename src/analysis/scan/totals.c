#include "analysis/scan/totals.h"

static uint64_t telling_bits(uint64_t source)
{
    const uint64_t flags = HL_SOURCE_MASK(HL_SOURCE_OP) | HL_SOURCE_MASK(HL_SOURCE_LEVEL_FLAGS);
    /* The level numbers that say nothing are 0 and 15: with 1 added, their upper bits are clear. */
    return (source + HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, 1)) &
           ((flags & ~HL_SOURCE_NOT_AVAILABLE) | HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, 0xe));
}

void hl_event_totals_count(struct hl_event_totals *restrict events,
                           const struct hl_access *restrict accesses, size_t count)
{
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        struct hl_event_totals *event = &events[access->event];
        uint64_t samples = access->samples;
        event->samples += samples;
        event->weight += access->weight;
        event->with_address += samples * (access->address != 0);
        event->source_bits |= telling_bits(access->source);
        event->with_latency += samples * (access->latency != 0);
        if (HL_UNLIKELY(access->flags)) {
            event->in_tracker += access->flags & HL_ACCESS_IN_TRACKER ? samples : 0;
            event->without_ip += access->flags & HL_ACCESS_NO_IP ? samples : 0;
            event->invalid_address += access->flags & HL_ACCESS_INVALID_ADDRESS ? samples : 0;
            event->object_only += access->flags & HL_ACCESS_OBJECT_ONLY ? samples : 0;
            event->less_certain +=
                access->flags & (HL_ACCESS_LESS_CERTAIN | HL_ACCESS_SKIDDED) ? samples : 0;
            event->in_faults += access->flags & HL_ACCESS_IN_FAULT ? samples : 0;
            event->estimated +=
                access->flags & HL_ACCESS_IN_FAULT && access->timer_flags & HL_TIMER_ESTIMATED;
        }
    }
}

void hl_event_totals_add(struct hl_event_totals *into, const struct hl_event_totals *from)
{
    into->samples += from->samples;
    into->weight += from->weight;
    into->with_address += from->with_address;
    into->source_bits |= from->source_bits;
    into->with_latency += from->with_latency;
    into->in_tracker += from->in_tracker;
    into->without_ip += from->without_ip;
    into->invalid_address += from->invalid_address;
    into->less_certain += from->less_certain;
    into->object_only += from->object_only;
    into->in_faults += from->in_faults;
    into->estimated += from->estimated;
}

bool hl_scan_totals_init(struct hl_scan_totals *totals, size_t event_count, size_t condition_count)
{
    *totals = (struct hl_scan_totals){
        .events = calloc(event_count + 1, sizeof(*totals->events)),
        .unmatched = calloc(event_count + 1, sizeof(*totals->unmatched)),
        .matches = calloc(condition_count + 1, sizeof(*totals->matches)),
        .event_count = event_count,
        .condition_count = condition_count,
    };
    return totals->events && totals->unmatched && totals->matches;
}

void hl_scan_totals_add(struct hl_scan_totals *into, const struct hl_scan_totals *from)
{
    for (size_t event = 0; event < into->event_count; event++) {
        hl_event_totals_add(&into->events[event], &from->events[event]);
        hl_event_totals_add(&into->unmatched[event], &from->unmatched[event]);
    }
    for (size_t condition = 0; condition < into->condition_count; condition++)
        into->matches[condition] += from->matches[condition];
    into->filtered += from->filtered;
    into->stacks += from->stacks;
    into->cut_short += from->cut_short;
    into->strays += from->strays;
    into->malformed += from->malformed;
}

void hl_scan_totals_free(struct hl_scan_totals *totals)
{
    free(totals->events);
    free(totals->unmatched);
    free(totals->matches);
    *totals = (struct hl_scan_totals){0};
}
