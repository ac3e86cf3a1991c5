#include "record/stream_totals.h"

#include "sample/attr.h"

#define NEARLY_ALWAYS 0.95

struct totals {
    uint64_t value, enabled, running, lost;
};

/* What the kernel does not report stays 0. */
static struct totals read_totals(struct hl_streams *streams, const struct hl_stream *stream)
{
    struct totals totals = {0};
    hl_machine_read_event(streams->machine, stream->descriptor, &totals, sizeof(totals));
    return totals;
}

uint64_t hl_streams_lost(struct hl_streams *streams)
{
    uint64_t lost = 0;
    for (size_t at = 0; at < streams->list.count; at++)
        lost += read_totals(streams, &streams->list.items[at]).lost;
    return lost;
}

/*
 * An event of one CPU counts as enabled while its task runs on the others too. So it is compared
 * with the tracking event that precedes it in the list, which never waits for a counter.
 */
static double share_of_time(struct hl_streams *streams, size_t event)
{
    const struct hl_stream *tracking = streams->list.items;
    double running = 0, possible = 0;
    for (size_t at = 0; at < streams->list.count; at++) {
        const struct hl_stream *stream = &streams->list.items[at];
        if (stream->event == HL_TRACKING_EVENT)
            tracking = stream;
        if (stream->event != event)
            continue;
        struct totals own = read_totals(streams, stream), whole = read_totals(streams, tracking);
        running += (double)own.running;
        if (whole.enabled > 0)
            possible += (double)own.enabled * (double)whole.running / (double)whole.enabled;
    }
    return possible > 0 ? running / possible : 1;
}

void hl_streams_note_multiplexing(struct hl_streams *streams, struct hl_choice *choice)
{
    for (size_t at = 0; at < choice->events.count; at++) {
        const struct hl_chosen_event *event = &choice->events.items[at];
        double share = event->needs_counter ? share_of_time(streams, at) : 1;
        if (share < NEARLY_ALWAYS)
            hl_warn(&choice->notices,
                    "%s was sampled for %.0f%% of the time, since it shared a counter; record it "
                    "alone (--type or -e) to get all",
                    event->name, 100 * share);
    }
}
