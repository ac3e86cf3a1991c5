#include "analysis/page/findings.h"

#include <inttypes.h>
#include <stdarg.h>

#include "analysis/data/object.h"
#include "analysis/page/events.h"
#include "analysis/scan/summary.h"

enum { FEW_SAMPLES = 400 };

struct subject {
    struct hl_findings *findings;
    struct hl_labeler *labeler;
    size_t index;
    struct hl_event_summary event; /* zeroed for the whole recording */
};

HL_PRINTF(2, 3)
static void say(const struct subject *subject, const char *format, ...)
{
    struct hl_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    struct hl_finding finding = {subject->event.name, hl_label_take(subject->labeler, &text)};
    subject->labeler->failed |= !hl_array_push(subject->findings, finding);
}

static const char *cost_word(const struct hl_event_summary *event)
{
    if (event->kind == HL_MEASURE_TIME)
        return "time";
    if (event->kind == HL_MEASURE_PAGE_FAULTS)
        return "page faults";
    return event->unit == HL_WEIGHED_BY_LATENCY  ? "latency"
           : event->unit == HL_WEIGHED_BY_PERIOD ? "event's count"
                                                 : "samples";
}

static void say_costliest(const struct subject *subject, const struct hl_overview *overview,
                          enum hl_section section)
{
    for (size_t at = 0; at < overview->rows.count; at++) {
        const struct hl_overview_row *row = &overview->rows.items[at];
        if (row->event != subject->index || row->section != section ||
            strcmp(row->name, HL_NO_ADDRESS_NAME) == 0)
            continue;
        say(subject, "The costliest %s is %.200s, with %.1f%% of the %s.",
            section == HL_SECTION_DATA ? "data" : "code", row->name, row->percent,
            cost_word(&subject->event));
        return;
    }
}

static void say_distance(const struct subject *subject, const struct hl_levels *levels)
{
    uint64_t total = subject->event.totals.weight, remote = 0, cxl = 0, unknown = total;
    for (size_t at = 0; levels && at < levels->bins.count; at++) {
        const struct hl_latency_bin *bin = &levels->bins.items[at];
        uint64_t weight = bin->event == subject->index ? bin->weight : 0;
        cxl += bin->level == HL_LEVEL_CXL ? weight : 0;
        if (bin->locality == HL_LOCALITY_UNKNOWN)
            continue;
        unknown -= weight;
        remote += bin->locality != HL_LOCALITY_LOCAL ? weight : 0;
    }
    if (hl_percent(unknown, total) > 99.95 && cxl == 0)
        say(subject, "The remote and CXL share is not known: these samples do not say where an "
                     "access was served.");
    else
        say(subject,
            "Remote nodes account for %.1f%% of the %s, and CXL memory for %.1f%%. For %.1f%% the "
            "place is not known.",
            hl_percent(remote, total), cost_word(&subject->event), hl_percent(cxl, total),
            hl_percent(unknown, total));
}

static void say_trust(const struct subject *subject)
{
    static const char *const origins[] = {
        [HL_MEASURE_CODE] = "an event without memory fields",
        [HL_MEASURE_ACCESSES] = "the CPU's memory sampling",
        [HL_MEASURE_TIME] = "a timer, which measures no cache level or latency",
        [HL_MEASURE_PAGE_FAULTS] = "page faults, which show only first touches",
    };
    const struct hl_event_totals *totals = &subject->event.totals;
    say(subject, "This rests on %" PRIu64 " samples from %s; %.1f%% of them name their data.%s",
        totals->samples, origins[subject->event.kind],
        hl_percent(totals->with_address, totals->samples),
        totals->samples < FEW_SAMPLES ? " With so few, each share may be off by many points." : "");
}

bool hl_find_findings(struct hl_findings *findings, const struct hl_overview *overview,
                      const struct hl_sharing *sharing)
{
    const struct hl_scan *scan = overview->collector.scan;
    const struct subject whole = {findings, &scan->resolver->labeler};
    if (hl_sampled_events(scan) == 0)
        say(&whole, "The recording has no samples.");
    const struct hl_cost_verdicts *verdicts = overview->verdicts;
    for (size_t at = 0; verdicts && at < HL_MIN(verdicts->list.count, HL_PAGE_MOST_EVENTS); at++)
        say(&whole, "%s", verdicts->list.items[at].text);
    for (size_t at = 0, told = 0; at < scan->totals.event_count && told < HL_PAGE_MOST_EVENTS;
         at++) {
        struct subject subject = {findings, whole.labeler, at,
                                  hl_event_summary(scan, at, HL_MATCHED_SAMPLES)};
        if (subject.event.totals.samples == 0)
            continue;
        say_costliest(&subject, overview, HL_SECTION_DATA);
        say_costliest(&subject, overview, HL_SECTION_CODE);
        if (subject.event.kind != HL_MEASURE_CODE)
            say_distance(&subject, overview->levels);
        say_trust(&subject);
        told++;
    }
    say(&whole, "Of all samples, %" PRIu64 " were lost.",
        hl_recording_lost(scan->session->recording));
    if (sharing->lines.count == 0)
        say(&whole, "Sharing: %s", sharing->finding);
    else
        say(&whole, "%s The worst is in %.200s (%s).", sharing->finding, sharing->lines.items->data,
            hl_sharing_verdict_name(sharing->lines.items->verdict));
    return !whole.labeler->failed;
}
