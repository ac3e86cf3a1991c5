#include "analysis/summary.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#include "perfdata/extension.h"

enum hl_measure_kind hl_measured_kind(const struct hl_session *session, size_t event,
                                      const struct hl_event_totals *totals)
{
    enum hl_measure_kind kind = session->measures[event].kind;
    bool is_blank = totals->with_address == 0 && totals->source_bits == 0;
    return kind == HL_MEASURE_ACCESSES && is_blank ? HL_MEASURE_CODE : kind;
}

static const char *weight_unit(const struct hl_measure *measure,
                               const struct hl_event_totals *totals)
{
    if (measure->sums_periods)
        return "period";
    return totals->with_latency > 0 ? "latency" : "samples";
}

struct hl_table *hl_event_summary(const struct hl_session *session,
                                  const struct hl_scan_totals *totals)
{
    static const struct hl_column columns[] = {
        {"event"},           {"measures"},        {"samples"},      {"weight"},
        {"weighted_by"},     {"with_address"},    {"with_latency"}, {"less_certain"},
        {"kernel_left_out"}, {"in_heap_tracker"}, {"object_only"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t i = 0; i < hl_session_event_count(session); i++) {
        const struct hl_event_totals *event = &totals->events[i];
        uint64_t flags = session->recording->events.items[i].attr.flags;
        if (event->samples == 0)
            continue;
        hl_table_add(table, hl_text(hl_session_event_name(session, i)),
                     hl_text(hl_measure_name(hl_measured_kind(session, i, event))),
                     hl_unsigned(event->samples), hl_unsigned(event->weight),
                     hl_text(weight_unit(&session->measures[i], event)),
                     hl_unsigned(event->with_address), hl_unsigned(event->with_latency),
                     hl_unsigned(event->less_certain),
                     hl_boolean((flags & HL_ATTR_EXCLUDE_KERNEL) != 0),
                     hl_unsigned(event->in_tracker), hl_unsigned(event->object_only));
    }
    return table;
}

static void warn_of_count(struct hl_warnings *warnings, uint64_t count, const char *one,
                          const char *many, const char *rest)
{
    if (count > 0)
        hl_warn(warnings, "%" PRIu64 " %s %s", count, count == 1 ? one : many, rest);
}

static struct hl_event_totals sum_of_events(const struct hl_session *session,
                                            const struct hl_scan_totals *totals)
{
    struct hl_event_totals sum = {0};
    for (size_t i = 0; i < hl_session_event_count(session); i++)
        hl_event_totals_add(&sum, &totals->events[i]);
    return sum;
}

static void warn_of_contents(const struct hl_session *session, const struct hl_scan_totals *totals,
                             struct hl_warnings *warnings)
{
    bool has_memory = false, kernel_left_out = false;
    for (size_t i = 0; i < hl_session_event_count(session); i++) {
        if (totals->events[i].samples == 0)
            continue;
        has_memory |= hl_measured_kind(session, i, &totals->events[i]) != HL_MEASURE_CODE;
        kernel_left_out |=
            (session->recording->events.items[i].attr.flags & HL_ATTR_EXCLUDE_KERNEL) != 0;
    }
    if (!has_memory && session->recording->aux_trace_kind != HL_AUX_ARM_SPE)
        hl_warn(warnings,
                "%s no memory fields (data address, data source), so only code can be "
                "shown; record with 'hwlens record' or 'perf mem record' to get them",
                totals->filtered ? "the selected samples have" : "the recording has");
    if (kernel_left_out)
        hl_warn(warnings, "kernel time was left out: only user code was sampled");
}

static void warn_of_gaps(const struct hl_session *session, const struct hl_scan_totals *totals,
                         struct hl_warnings *warnings)
{
    struct hl_event_totals all = sum_of_events(session, totals);
    if (all.samples > 0)
        warn_of_contents(session, totals, warnings);
    else if (totals->filtered > 0)
        hl_warn(warnings, "the filters match none of the %" PRIu64 " samples", totals->filtered);
    else
        hl_warn(warnings, "the recording has no samples%s",
                strcmp(hl_base_name(session->recording->name), "data") == 0
                    ? "; if it is from `perf record --threads`, give its folder"
                    : "");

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

void hl_scan_warnings(const struct hl_session *session, const struct hl_scan_totals *totals,
                      struct hl_warnings *warnings)
{
    const struct hl_setting_list *properties = &session->recording->features.properties;
    hl_warnings_merge(warnings, &session->recording->warnings);
    for (size_t i = 0; i < properties->count; i++) {
        if (strcmp(properties->items[i].name, HL_PROPERTY_NOTICE) == 0)
            hl_warn(warnings, "%s", properties->items[i].value);
    }
    if (session->tracked_heap && session->recording->damaged)
        hl_warn(warnings, "heap objects are stored after their samples, so the last samples may "
                          "show them as anonymous memory");
    warn_of_gaps(session, totals, warnings);
    hl_symbols_warnings(session->symbols, warnings);
}

void hl_add_scan_summary(struct hl_table *table, const struct hl_session *session,
                         const struct hl_scan_totals *totals)
{
    if (!table)
        return;
    const struct hl_recording *recording = session->recording;
    hl_table_add_fact(table, (struct hl_column){"source", NULL, HL_COLUMN_DATA_ONLY},
                      hl_text(hl_features_property(&recording->features, HL_PROPERTY_SOURCE)));
    hl_table_add_fact(table, (struct hl_column){"lost_samples", NULL, HL_COLUMN_DATA_ONLY},
                      hl_unsigned(hl_recording_lost(recording)));
    hl_table_add_fact(table, (struct hl_column){"events", NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_event_summary(session, totals)));
    hl_scan_warnings(session, totals, &table->warnings);
}
