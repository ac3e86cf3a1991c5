/* What a reader should know first, in sentences. */
#include "analysis/panels/parts.h"

#include <inttypes.h>
#include <stdarg.h>

#include "analysis/key_values.h"
#include "analysis/summary.h"

enum { FEW_SAMPLES = 400, MOST_EVENTS = 8 };

struct subject {
    struct hl_table *findings;
    const struct hl_table *events;
    size_t index;
};

static struct hl_value about(const struct subject *subject, const char *key)
{
    return hl_table_get(subject->events, subject->index, key);
}

static bool measures(const struct subject *subject, enum hl_measure_kind kind)
{
    return hl_value_equal(about(subject, "measures"), hl_text(hl_measure_name(kind)));
}

static bool has(const struct hl_table *table, size_t row, const char *key, const char *text)
{
    return hl_value_equal(hl_table_get(table, row, key), hl_text(text));
}

HL_PRINTF(3, 4)
static void say(struct hl_table *findings, struct hl_value event, const char *format, ...)
{
    struct hl_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    hl_table_add(findings, event, hl_text(hl_buffer_string(&text)));
    findings->failed |= text.failed;
    hl_buffer_free(&text);
}

static const char *cost_word(const struct subject *subject)
{
    if (measures(subject, HL_MEASURE_TIME))
        return "time";
    if (measures(subject, HL_MEASURE_PAGE_FAULTS))
        return "page faults";
    struct hl_value weight = about(subject, "weighted_by");
    return hl_value_equal(weight, hl_text("latency"))  ? "latency"
           : hl_value_equal(weight, hl_text("period")) ? "event's count"
                                                       : "samples";
}

static void say_costliest(const struct subject *subject, const struct hl_table *overview,
                          const char *section)
{
    struct hl_value event = about(subject, "event");
    for (size_t row = 0; row < overview->row_count; row++) {
        if (!has(overview, row, "event", event.text) || !has(overview, row, "section", section) ||
            has(overview, row, "name", HL_NO_ADDRESS_NAME))
            continue;
        say(subject->findings, event, "The costliest %s is %.200s, with %.1f%% of the %s.", section,
            hl_table_get(overview, row, "name").text, hl_table_get(overview, row, "percent").real,
            cost_word(subject));
        return;
    }
}

static void say_distance(const struct subject *subject, const struct hl_table *localities)
{
    struct hl_value event = about(subject, "event");
    double remote = 0, cxl = 0, unknown = 0;
    for (size_t row = 0; row < localities->row_count; row++) {
        double percent = has(localities, row, "event", event.text)
                             ? hl_table_get(localities, row, "percent").real
                             : 0;
        if (has(localities, row, "level", hl_level_name(HL_LEVEL_CXL)))
            cxl += percent;
        if (has(localities, row, "locality", hl_locality_name(HL_LOCALITY_UNKNOWN)))
            unknown += percent;
        else if (!has(localities, row, "locality", hl_locality_name(HL_LOCALITY_LOCAL)))
            remote += percent;
    }
    if (unknown > 99.95 && cxl == 0)
        say(subject->findings, event,
            "The remote and CXL share is not known: these samples do not say where an access was "
            "served.");
    else
        say(subject->findings, event,
            "Remote nodes account for %.1f%% of the %s, and CXL memory for %.1f%%. For %.1f%% the "
            "place is not known.",
            remote, cost_word(subject), cxl, unknown);
}

static void say_trust(const struct subject *subject)
{
    uint64_t samples = about(subject, "samples").number;
    const char *source =
        measures(subject, HL_MEASURE_TIME) ? "a timer, which measures no cache level or latency"
        : measures(subject, HL_MEASURE_PAGE_FAULTS) ? "page faults, which show only first touches"
        : measures(subject, HL_MEASURE_ACCESSES)    ? "the CPU's memory sampling"
                                                    : "an event without memory fields";
    say(subject->findings, about(subject, "event"),
        "This rests on %" PRIu64 " samples from %s; %.1f%% of them name their data.%s", samples,
        source, hl_percent(about(subject, "with_address").number, samples),
        samples < FEW_SAMPLES ? " With so few, each share may be off by many points." : "");
}

void hl_add_findings(struct hl_table *findings, const struct hl_table *overview,
                     const struct hl_table *localities, const struct hl_table *sharing)
{
    struct subject subject = {findings, hl_table_fact(overview, "events").table};
    if (subject.events->row_count == 0)
        say(findings, HL_NULL, "The recording has no samples.");
    for (; subject.index < HL_MIN(subject.events->row_count, MOST_EVENTS); subject.index++) {
        say_costliest(&subject, overview, "data");
        say_costliest(&subject, overview, "code");
        if (!measures(&subject, HL_MEASURE_CODE))
            say_distance(&subject, localities);
        say_trust(&subject);
    }
    say(findings, HL_NULL, "Of all samples, %" PRIu64 " were lost.",
        hl_table_fact(overview, "lost_samples").number);
    const char *finding = hl_table_fact(sharing, "finding").text;
    if (sharing->row_count == 0)
        say(findings, HL_NULL, "Sharing: %s", finding);
    else
        say(findings, HL_NULL, "%s The worst is in %.200s (%s).", finding,
            hl_table_get(sharing, 0, "data").text, hl_table_get(sharing, 0, "verdict").text);
}
