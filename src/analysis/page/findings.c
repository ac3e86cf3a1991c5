#include "analysis/page/findings.h"

#include <inttypes.h>
#include <stdarg.h>

#include "analysis/keys/data.h"
#include "analysis/page/parts.h"
#include "analysis/scan/summary.h"
#include "base/text.h"

enum { FEW_SAMPLES = 400 };

struct subject {
    struct hl_findings *findings;
    const struct hl_page_results *results;
    size_t event;
    struct hl_event_summary summary; /* these are zeroed for the whole recording */
    const char *cost;
};

static void say_text(const struct subject *subject, enum hl_finding_topic topic,
                     struct hl_buffer *text)
{
    struct hl_labeler *labeler = &subject->results->scan->resolver->labeler;
    struct hl_finding finding = {subject->event, topic, hl_label_take(labeler, text)};
    labeler->failed |= !hl_array_push(subject->findings, finding);
}

HL_PRINTF(3, 4)
static void say(const struct subject *subject, enum hl_finding_topic topic, const char *format, ...)
{
    struct hl_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    say_text(subject, topic, &text);
}

static double share(const struct subject *subject, uint64_t weight)
{
    return hl_percent(weight, subject->summary.totals.weight);
}

const char *hl_cost_word(const struct hl_scan *scan, size_t event)
{
    struct hl_event_summary summary = hl_event_summary(scan, event, HL_MATCHED_SAMPLES);
    if (summary.kind == HL_MEASURE_TIME)
        return "time";
    if (summary.kind == HL_MEASURE_PAGE_FAULTS)
        return "page faults";
    if (scan->is_scaled && summary.unit != HL_WEIGHED_BY_PERIOD)
        return summary.unit == HL_WEIGHED_BY_LATENCY ? "latency times period" : "accesses";
    return summary.unit == HL_WEIGHED_BY_LATENCY  ? "latency"
           : summary.unit == HL_WEIGHED_BY_PERIOD ? "event's count"
                                                  : "samples";
}

static void add_field_and_line(struct hl_buffer *text, const struct subject *subject,
                               const struct hl_data_identity *data)
{
    const struct hl_steps *steps = subject->results->steps;
    struct hl_step_list fields = hl_steps_from(steps, HL_FIELDS_OF_DATA, subject->event, data);
    if (fields.count == 0)
        return;
    const char *field = hl_step_field_name(steps, fields.items);
    if (field)
        hl_buffer_format(text, " Its costliest field is %.200s, with %.1f%%.", field,
                         share(subject, fields.items->weight));
    const struct hl_step *line = hl_steps_from(steps, HL_LINES_OF_DATA, subject->event, data).items;
    while (line->field != fields.items->field)
        line++;
    hl_buffer_format(text, " Its costliest use, with %.1f%%, is in %.200s",
                     share(subject, line->weight), line->function->name);
    if (line->line.file)
        hl_buffer_format(text, " at %.100s:%u.", hl_base_name(line->line.file), line->line.line);
    else
        hl_buffer_format(text, " (%.100s).", line->function->dso);
}

static void say_data(const struct subject *subject)
{
    const struct hl_page_results *results = subject->results;
    size_t rank = hl_leading_object(results, subject->event);
    if (rank == hl_object_count(results, subject->event))
        return;
    const struct hl_ranked_row *row = &results->objects->events[subject->event].rows.items[rank];
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "The costliest data%s is %.200s, with %.1f%% of the %s.",
                     rank > 0 ? " that has a name" : "",
                     hl_row_label(results->objects->grouping, row->row, 0),
                     share(subject, row->weight), subject->cost);
    add_field_and_line(&text, subject, hl_object_at(results, subject->event, rank));
    say_text(subject, HL_FINDING_DATA, &text);
}

static void say_code(const struct subject *subject)
{
    const struct hl_sampled_function *function =
        hl_event_functions(subject->results->steps, subject->event, &(size_t){0});
    if (function)
        say(subject, HL_FINDING_CODE,
            "The costliest code is %.200s in %.100s, with %.1f%% of the %s.", function->name,
            function->dso, share(subject, function->weight), subject->cost);
}

static void say_level(const struct subject *subject, const struct hl_levels *levels)
{
    const struct hl_level_totals *costliest = NULL;
    for (size_t at = 0; at < levels->levels.count; at++) {
        const struct hl_level_totals *level = &levels->levels.items[at];
        if (level->event == subject->event && level->level != HL_LEVEL_UNKNOWN &&
            (!costliest || level->weight > costliest->weight))
            costliest = level;
    }
    if (costliest)
        say(subject, HL_FINDING_LEVEL, "The costliest level is %s: its %s take %.1f%% of the %s.",
            hl_level_name(costliest->level),
            costliest->op == HL_OP_LOAD    ? "loads"
            : costliest->op == HL_OP_STORE ? "stores"
                                           : "accesses",
            share(subject, costliest->weight), subject->cost);
}

static void say_distance(const struct subject *subject, const struct hl_levels *levels)
{
    uint64_t remote = 0, cxl = 0, unknown = subject->summary.totals.weight;
    for (size_t at = 0; at < levels->bins.count; at++) {
        const struct hl_latency_bin *bin = &levels->bins.items[at];
        uint64_t weight = bin->event == subject->event ? bin->weight : 0;
        cxl += bin->level == HL_LEVEL_CXL ? weight : 0;
        if (bin->locality == HL_LOCALITY_UNKNOWN)
            continue;
        unknown -= weight;
        remote += bin->locality != HL_LOCALITY_LOCAL ? weight : 0;
    }
    if (unknown == subject->summary.totals.weight && cxl == 0) {
        say(subject, HL_FINDING_LEVEL, "The samples do not say which node served an access.");
        return;
    }
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "Remote nodes account for %.1f%% of the %s, and CXL memory for %.1f%%.",
                     share(subject, remote), subject->cost, share(subject, cxl));
    if (unknown > 0)
        hl_buffer_format(&text, " For %.1f%% the node is not known.", share(subject, unknown));
    say_text(subject, HL_FINDING_LEVEL, &text);
}

/* In the unit of the table of objects, so that the two agree. */
static void add_naming(struct hl_buffer *text, const struct subject *subject)
{
    const struct hl_grouping *grouping = subject->results->objects->grouping;
    uint64_t named = 0, unmapped = 0, without_address = 0;
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        const struct hl_data_identity *data = hl_key_identity(hl_row_value(grouping, walk.row, 0));
        uint64_t *sum = hl_is_named_data(data)                   ? &named
                        : data->object->kind == HL_DATA_UNMAPPED ? &unmapped
                                                                 : &without_address;
        if (hl_row_event(walk.row) == subject->event)
            *sum += hl_row_sums(grouping, walk.row).weight;
    }
    hl_buffer_format(text, " Of the %s, %.1f%% goes to data that has a name", subject->cost,
                     share(subject, named));
    if (unmapped > 0)
        hl_buffer_format(text, "; %.1f%% to addresses outside any known mapping, shown as %s",
                         share(subject, unmapped), HL_UNMAPPED_NAME);
    if (without_address > 0)
        hl_buffer_format(text, "; %.1f%% to samples without a data address, shown as %s",
                         share(subject, without_address), HL_NO_ADDRESS_NAME);
    hl_buffer_add_char(text, '.');
}

static void say_basis(const struct subject *subject)
{
    static const char *const origins[] = {
        [HL_MEASURE_CODE] = "an event without memory fields",
        [HL_MEASURE_ACCESSES] = "the CPU's memory sampling",
        [HL_MEASURE_TIME] = "a timer, which measures no cache level or latency",
        [HL_MEASURE_PAGE_FAULTS] = "page faults, which show only first touches",
    };
    uint64_t samples = subject->summary.totals.samples;
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "This rests on %" PRIu64 " sample%s from %s.%s", samples,
                     samples == 1 ? "" : "s", origins[subject->summary.kind],
                     samples < FEW_SAMPLES ? " With so few, a share may be off by many points."
                                           : "");
    if (subject->summary.kind != HL_MEASURE_CODE)
        add_naming(&text, subject);
    say_text(subject, HL_FINDING_BASIS, &text);
}

static void say_of_event(const struct subject *subject)
{
    const struct hl_cost_verdict *verdict = hl_event_verdict(subject->results, subject->event);
    const struct hl_levels *levels = subject->results->verdicts->levels;
    if (verdict)
        say(subject, HL_FINDING_VERDICT, "%s", verdict->text);
    say_data(subject);
    say_code(subject);
    if (levels && subject->summary.kind == HL_MEASURE_ACCESSES) {
        say_level(subject, levels);
        say_distance(subject, levels);
    }
    say_basis(subject);
}

static void say_of_recording(const struct subject *whole)
{
    const struct hl_page_results *results = whole->results;
    for (size_t at = 0; at < results->advice->items.count; at++)
        say(whole, HL_FINDING_ADVICE, "%s", results->advice->items.items[at].text);
    const struct hl_sharing *sharing = results->sharing;
    if (sharing->lines.count == 0)
        say(whole, HL_FINDING_SHARING, "%s", sharing->finding);
    else
        say(whole, HL_FINDING_SHARING, "%s The worst is in %.200s (%s).", sharing->finding,
            sharing->lines.items->data, hl_sharing_verdict_name(sharing->lines.items->verdict));
    uint64_t stride = results->steps->functions->stride;
    if (stride > 1)
        say(whole, HL_FINDING_BASIS,
            "The cost of each object, function and instruction is exact. How it divides among "
            "fields, lines and data is estimated from one sample in %" PRIu64 ".",
            stride);
    uint64_t lost = hl_recording_lost(results->scan->session->recording);
    if (lost > 0)
        say(whole, HL_FINDING_BASIS, "Of all samples, %" PRIu64 " were lost.", lost);
}

bool hl_find_findings(struct hl_findings *findings, const struct hl_page_results *results)
{
    const struct hl_scan *scan = results->scan;
    for (size_t event = 0, told = 0; event < scan->totals.event_count && told < HL_PAGE_EVENTS;
         event++) {
        if (scan->totals.events[event].samples == 0)
            continue;
        say_of_event(&(struct subject){findings, results, event,
                                       hl_event_summary(scan, event, HL_MATCHED_SAMPLES),
                                       hl_cost_word(scan, event)});
        told++;
    }
    const struct subject whole = {findings, results, HL_WHOLE_RECORDING};
    if (hl_sampled_events(scan) == 0)
        say(&whole, HL_FINDING_BASIS, "There are no samples to show.");
    else
        say_of_recording(&whole);
    return !scan->resolver->labeler.failed;
}

struct hl_table *hl_findings_table(const struct hl_findings *findings, size_t event)
{
    static const char *const topics[] = {
        [HL_FINDING_VERDICT] = "verdict", [HL_FINDING_DATA] = "data",
        [HL_FINDING_ADVICE] = "advice",   [HL_FINDING_CODE] = "code",
        [HL_FINDING_LEVEL] = "level",     [HL_FINDING_SHARING] = "sharing",
        [HL_FINDING_BASIS] = "basis",
    };
    static const struct hl_column columns[] = {{"topic"}, {"sentence"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < findings->count; at++) {
        const struct hl_finding *finding = &findings->items[at];
        if (finding->event == event || finding->event == HL_WHOLE_RECORDING)
            hl_table_add(table, hl_text(topics[finding->topic]), hl_text(finding->text));
    }
    return table;
}
