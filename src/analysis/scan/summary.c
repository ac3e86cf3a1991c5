#include "analysis/scan/summary.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/callers/unwinder.h"
#include "analysis/source/measure.h"
#include "base/text.h"
#include "perfdata/extension.h"

/* Only x86-64 has no calibration. */
static enum hl_timer_stop timer_stop_of(const struct hl_setting_list *properties)
{
    unsigned seen = 0;
    struct hl_stop_finding found;
    for (size_t i = 0; i < properties->count; i++) {
        if (strcmp(properties->items[i].name, HL_PROPERTY_TIMER_STOP) == 0 &&
            hl_stop_finding_parse(properties->items[i].value, &found))
            seen |= 1U << found.stop;
    }
    if (seen == 1U << HL_STOPS_ON)
        return HL_STOPS_ON;
    return seen & ~(1U << HL_STOPS_AFTER) ? HL_STOP_UNKNOWN : HL_STOPS_AFTER;
}

struct hl_event_summary hl_event_summary(const struct hl_scan *scan, size_t event,
                                         enum hl_summary_scope scope)
{
    const struct hl_session *session = scan->session;
    const struct hl_measure *measure = &session->measures[event];
    struct hl_event_totals totals = scan->totals.events[event];
    if (scope == HL_UNMATCHED_TOO)
        hl_event_totals_add(&totals, &scan->totals.unmatched[event]);
    bool is_blank = totals.with_address == 0 && totals.source_bits == 0;
    return (struct hl_event_summary){
        .name = hl_session_event_name(session, event),
        .kind = measure->kind == HL_MEASURE_ACCESSES && is_blank ? HL_MEASURE_CODE : measure->kind,
        .unit = measure->sums_periods     ? HL_WEIGHED_BY_PERIOD
                : totals.with_latency > 0 ? HL_WEIGHED_BY_LATENCY
                                          : HL_WEIGHED_BY_SAMPLES,
        .kernel_left_out = session->recording->events.items[event].attr.exclude_kernel,
        .timer_stop = timer_stop_of(&session->recording->features.properties),
        .totals = totals,
    };
}

size_t hl_sampled_events(const struct hl_scan *scan)
{
    size_t count = 0;
    for (size_t event = 0; event < scan->totals.event_count; event++)
        count += scan->totals.events[event].samples > 0;
    return count;
}

struct hl_table *hl_events_table(const struct hl_scan *scan, enum hl_summary_scope scope)
{
    static const char *const units[] = {
        [HL_WEIGHED_BY_PERIOD] = "period",
        [HL_WEIGHED_BY_LATENCY] = "latency",
        [HL_WEIGHED_BY_SAMPLES] = "samples",
    };
    static const char *const scaled_units[] = {
        [HL_WEIGHED_BY_PERIOD] = "period",
        [HL_WEIGHED_BY_LATENCY] = "latency times period",
        [HL_WEIGHED_BY_SAMPLES] = "period",
    };
    static const struct hl_column columns[] = {
        {"event"},           {"measures"},        {"samples"},      {"weight"},
        {"weighted_by"},     {"with_address"},    {"with_latency"}, {"less_certain"},
        {"kernel_left_out"}, {"in_heap_tracker"}, {"object_only"},  {"in_page_faults"},
        {"estimated"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, scope);
        const struct hl_event_totals *totals = &event.totals;
        if (totals->samples == 0)
            continue;
        hl_table_add(table, hl_text(event.name), hl_text(hl_measure_name(event.kind)),
                     hl_unsigned(totals->samples), hl_unsigned(totals->weight),
                     hl_text(scan->is_scaled ? scaled_units[event.unit] : units[event.unit]),
                     hl_unsigned(totals->with_address), hl_unsigned(totals->with_latency),
                     hl_unsigned(totals->less_certain), hl_boolean(event.kernel_left_out),
                     hl_unsigned(totals->in_tracker), hl_unsigned(totals->object_only),
                     hl_unsigned(totals->in_faults), hl_unsigned(totals->estimated));
    }
    return table;
}

static void warn_of_count(struct hl_warnings *warnings, uint64_t count, const char *one,
                          const char *many, const char *rest)
{
    if (count > 0)
        hl_warn(warnings, "%" PRIu64 " %s %s", count, count == 1 ? one : many, rest);
}

static struct hl_event_totals sum_of(const struct hl_event_totals *events, size_t count)
{
    struct hl_event_totals sum = {0};
    for (size_t i = 0; i < count; i++)
        hl_event_totals_add(&sum, &events[i]);
    return sum;
}

static void warn_of_contents(const struct hl_scan *scan, struct hl_warnings *warnings)
{
    bool has_memory = false, kernel_left_out = false;
    uint64_t estimated = 0;
    for (size_t i = 0; i < scan->totals.event_count; i++) {
        struct hl_event_summary event = hl_event_summary(scan, i, HL_UNMATCHED_TOO);
        has_memory |= event.totals.samples > 0 && event.kind != HL_MEASURE_CODE;
        kernel_left_out |= event.totals.samples > 0 && event.kernel_left_out &&
                           event.kind != HL_MEASURE_WATCH_HITS;
        estimated += event.totals.estimated;
    }
    if (!has_memory)
        hl_warn(warnings,
                "%s no memory fields (data address, data source), so only code can be "
                "shown; record with 'hwlens record' or 'perf mem record' to get them",
                scan->totals.filtered ? "the selected samples have" : "the recording has");
    if (estimated > 0)
        hl_warn(warnings, "kernel time was left out, except an estimate for page faults");
    else if (kernel_left_out)
        hl_warn(warnings, "kernel time was left out: only user code was sampled");
}

static void warn_of_conditions(const struct hl_scan *scan, uint64_t matched, uint64_t tested,
                               struct hl_warnings *warnings)
{
    bool each_matches = true;
    for (size_t at = 0; at < scan->totals.condition_count; at++) {
        const struct hl_key_condition *condition = &scan->filter->conditions.items[at];
        if (scan->totals.matches[at] > 0)
            continue;
        each_matches = false;
        hl_warn(warnings,
                "--where %.200s matches none of the %" PRIu64
                " samples; `hwlens report -s %s` lists the values",
                condition->written, tested, condition->key->name);
    }
    if (matched == 0 && each_matches)
        hl_warn(warnings,
                "the conditions of --where together match none of the %" PRIu64 " samples", tested);
}

static void warn_of_stacks(const struct hl_scan *scan, struct hl_warnings *warnings)
{
    enum { PERCENT_WORTH_A_WARNING = 5 };
    const struct hl_recording *recording = scan->session->recording;
    double percent = hl_percent(scan->totals.cut_short, scan->totals.stacks);
    uint32_t copied = 0;
    for (size_t at = 0; at < recording->events.count; at++)
        copied = HL_MAX(copied, recording->events.items[at].attr.sample_stack_user);
    if (scan->totals.cut_short > 0 && copied > 0 && !hl_unwound_architecture(scan->session))
        hl_warn(warnings, "callers are missing: hwlens cannot unwind stacks from %s yet",
                recording->features.architecture ? recording->features.architecture
                                                 : "an unknown architecture");
    else if (percent > PERCENT_WORTH_A_WARNING)
        hl_warn(warnings,
                "%.0f%% of the stacks are cut short: see the frame named " HL_CUT_SHORT_NAME "%s",
                percent,
                copied > 0 ? "; unwinding needs the binaries, and a copy of the whole stack (up "
                             "to --call-graph dwarf,65528)"
                           : "");
}

static void warn_of_gaps(const struct hl_scan *scan, struct hl_warnings *warnings)
{
    const struct hl_session *session = scan->session;
    const struct hl_scan_totals *totals = &scan->totals;
    struct hl_event_totals all = sum_of(totals->events, totals->event_count);
    uint64_t tested = all.samples + sum_of(totals->unmatched, totals->event_count).samples;
    if (tested > 0) {
        warn_of_contents(scan, warnings);
        warn_of_conditions(scan, all.samples, tested, warnings);
    } else if (totals->filtered > 0) {
        hl_warn(warnings, "the filters match none of the %" PRIu64 " samples", totals->filtered);
    } else {
        hl_warn(warnings, "the recording has no samples%s",
                strcmp(hl_base_name(session->recording->name), "data") == 0
                    ? "; if it is from `perf record --threads`, give its folder"
                    : "");
    }

    warn_of_count(warnings, all.without_ip, "sample has", "samples have",
                  "an invalid or missing instruction address: see the code named [no address]");
    warn_of_count(warnings, all.invalid_address, "load or store has", "loads and stores have",
                  "no valid data address: see the data named [no address]");
    warn_of_count(warnings, totals->strays, "sample belongs", "samples belong",
                  "to no event that the recording describes, and cannot be counted");
    warn_of_count(warnings, totals->malformed, "sample is", "samples are",
                  "too short for the event's fields, and cannot be counted");
    warn_of_count(warnings, session->malformed_records, "record is", "records are",
                  "malformed, so some threads, mappings or callers may be missing");
}

void hl_scan_warnings(const struct hl_scan *scan, struct hl_warnings *warnings)
{
    const struct hl_session *session = scan->session;
    const struct hl_setting_list *properties = &session->recording->features.properties;
    hl_warnings_merge(warnings, &session->recording->warnings);
    for (size_t i = 0; i < properties->count; i++) {
        /* The recorder has said that it used the timer, and results name their source. */
        if (strcmp(properties->items[i].name, HL_PROPERTY_NOTICE) == 0 &&
            !hl_starts_with(properties->items[i].value, HL_NOTICE_OF_TIMER))
            hl_warn(warnings, "%s", properties->items[i].value);
    }
    if (session->tracked_heap && session->recording->damaged)
        hl_warn(warnings, "heap objects are stored after their samples, so the last samples may "
                          "show them as anonymous memory");
    warn_of_gaps(scan, warnings);
    warn_of_stacks(scan, warnings);
    hl_symbols_warnings(session->symbols, warnings);
}

struct hl_table *hl_finish_result(struct hl_table *table, const struct hl_scan *scan,
                                  enum hl_summary_scope scope, struct hl_error *error)
{
    const struct hl_recording *recording = scan->session->recording;
    hl_table_add_fact(table, (struct hl_column){"source", NULL, HL_COLUMN_DATA_ONLY},
                      hl_text(hl_features_property(&recording->features, HL_PROPERTY_SOURCE)));
    hl_table_add_fact(table, (struct hl_column){"lost_samples", NULL, HL_COLUMN_DATA_ONLY},
                      hl_unsigned(hl_recording_lost(recording)));
    hl_table_add_fact(table, (struct hl_column){"events", NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_events_table(scan, scope)));
    if (table) {
        hl_scan_warnings(scan, &table->warnings);
        table->failed |= scan->resolver->labeler.failed;
    }
    return hl_table_finish(table, error);
}
