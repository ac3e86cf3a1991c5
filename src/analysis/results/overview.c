#include "analysis/results/overview.h"

#include <math.h>

#include "analysis/keys/callers.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/own_code.h"
#include "analysis/results/footprint_columns.h"
#include "analysis/scan/summary.h"

static bool has_section(const struct hl_measure *measure, enum hl_measure_kind kind,
                        enum hl_section section)
{
    switch (section) {
    case HL_SECTION_LEVEL:
        return kind == HL_MEASURE_ACCESSES;
    case HL_SECTION_DATA:
    case HL_SECTION_COVERAGE:
        return kind != HL_MEASURE_CODE;
    case HL_SECTION_CALLERS:
    case HL_SECTION_INCLUSIVE:
        return measure->has_callers;
    case HL_SECTION_OUTCOME:
        return measure->source->outcome != NULL;
    case HL_SECTION_SCALED_DATA:
    case HL_SECTION_SCALED_CODE:
        return false; /* they are copied */
    default:
        return true;
    }
}

/* Of a scaled scan's rows, only these are copied. */
static bool is_shown(const struct hl_scan *scan, enum hl_section section)
{
    return !scan->is_scaled || section == HL_SECTION_DATA || section == HL_SECTION_CODE;
}

static bool add_row(struct hl_overview *overview, struct hl_overview_row row)
{
    row.percent = hl_percent(row.weight, overview->collector.scan->totals.events[row.event].weight);
    return hl_array_push(&overview->rows, row);
}

static bool add_level(struct hl_overview *overview, const struct hl_level_totals *level)
{
    bool is_access = level->op != 0 || level->level != HL_LEVEL_UNKNOWN;
    return add_row(overview,
                   (struct hl_overview_row){
                       .event = level->event,
                       .section = HL_SECTION_LEVEL,
                       .name = is_access ? hl_level_name(level->level) : "no memory access",
                       .op = level->op ? hl_direction_name(level->op) : "none",
                       .samples = level->samples,
                       .weight = level->weight,
                       .mean_latency = level->timed ? level->mean : NAN,
                       .p50_latency = level->p50,
                       .p99_latency = level->p99,
                   });
}

static bool add_ranked(struct hl_overview *overview, enum hl_section section, const uint64_t *row)
{
    const struct hl_grouping *grouping = overview->rankings[section]->grouping;
    struct hl_sums sums = hl_row_sums(grouping, row);
    bool is_inclusive = section == HL_SECTION_INCLUSIVE;
    struct hl_overview_row added = {
        .event = hl_row_event(row),
        .section = section,
        .name = hl_row_label(grouping, row, 0),
        .samples = is_inclusive ? sums.inclusive_samples : sums.samples,
        .weight = is_inclusive ? sums.inclusive_weight : sums.weight,
        .mean_latency = sums.timed ? (double)sums.latency / (double)sums.timed : NAN,
    };
    for (size_t at = 0; at < grouping->keys.count; at++) {
        const struct hl_key *key = grouping->keys.items[at];
        if (key == &hl_data_key)
            added.data = hl_key_identity(hl_row_value(grouping, row, at));
        else if (key == &hl_dso_key)
            added.dso = hl_row_label(grouping, row, at);
        else if (key == &hl_callers_key)
            added.callers = hl_row_label(grouping, row, at);
        else if (key == &hl_program_function_key || key == &hl_signature_key)
            added.function = hl_row_label(grouping, row, at);
    }
    if (section == HL_SECTION_DATA) {
        added.evidence = hl_row_evidence(overview->evidence, row);
        added.footprint = hl_footprint_of(overview->footprints, added.event, added.data);
    }
    return (section == HL_SECTION_LINE && !*added.name) || add_row(overview, added);
}

/* Parameters are long, so only overloads that are shown together keep theirs. */
static bool drop_needless_signatures(struct hl_overview_row *rows, size_t count)
{
    struct hl_map namesakes = hl_map_make(2, sizeof(size_t));
    bool done = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = 0; done && at < count; at++) {
            const uint64_t key[] = {(uintptr_t)rows[at].name, (uintptr_t)rows[at].dso};
            size_t *uses = hl_map_insert(&namesakes, key, NULL);
            done = uses != NULL;
            if (done && pass == 0)
                ++*uses;
            else if (done && *uses == 1)
                rows[at].function = NULL;
        }
    }
    hl_map_free(&namesakes);
    return done;
}

static bool add_section(struct hl_overview *overview, size_t event, enum hl_section section)
{
    bool done = true;
    if (section != HL_SECTION_LEVEL) {
        const struct hl_event_ranking *ranked = &overview->rankings[section]->events[event];
        size_t first = overview->rows.count;
        for (size_t at = 0; done && at < ranked->rows.count; at++)
            done = add_ranked(overview, section, ranked->rows.items[at].row);
        if (done && section == HL_SECTION_CODE && overview->rows.count > first)
            done = drop_needless_signatures(&overview->rows.items[first],
                                            overview->rows.count - first);
    } else if (overview->collector.scan->totals.events[event].source_bits != 0) {
        const struct hl_level_totals *levels = overview->levels->levels.items;
        size_t count = overview->levels->levels.count;
        for (size_t at = hl_partition_point(i, count, levels[i].event < event);
             done && at < count && levels[at].event == event; at++)
            done = add_level(overview, &levels[at]);
    }
    return done;
}

/* The share of the row of the same name among the `count` first; 0 without one. */
static double plain_percent(const struct hl_overview_row *rows, size_t count,
                            const struct hl_overview_row *scaled)
{
    for (const struct hl_overview_row *row = rows; row < rows + count; row++) {
        if (row->section == scaled->section && row->name == scaled->name && row->dso == scaled->dso)
            return row->percent;
    }
    return 0;
}

/* `first` is where the event's own rows begin. */
static bool add_scaled_section(struct hl_overview *overview, size_t first, size_t event,
                               enum hl_section from, enum hl_section to)
{
    enum { LEAST_POINTS = 5 };
    const struct hl_overview_row *all = overview->scaled->rows.items;
    size_t count = overview->scaled->rows.count, own = overview->rows.count - first;
    size_t start = hl_partition_point(
        i, count, all[i].event < event || (all[i].event == event && all[i].section < from));
    size_t end = start;
    bool differs = false;
    for (; end < count && all[end].event == event && all[end].section == from; end++)
        differs |= all[end].percent >= LEAST_POINTS &&
                   all[end].percent - plain_percent(overview->rows.items + first, own, &all[end]) >=
                       LEAST_POINTS;
    for (size_t at = start; differs && at < end; at++) {
        struct hl_overview_row row = all[at];
        row.section = to;
        if (!hl_array_push(&overview->rows, row))
            return false;
    }
    return true;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_overview *overview = (struct hl_overview *)collector;
    const struct hl_scan *scan = collector->scan;
    for (size_t event = 0; event < scan->totals.event_count; event++) {
        enum hl_measure_kind kind = hl_event_summary(scan, event, HL_MATCHED_SAMPLES).kind;
        size_t first = overview->rows.count;
        for (enum hl_section section = 0; section < HL_SECTION_COUNT; section++) {
            if (has_section(&scan->session->measures[event], kind, section) &&
                is_shown(scan, section) && !add_section(overview, event, section))
                return false;
        }
        if (overview->scaled &&
            !(add_scaled_section(overview, first, event, HL_SECTION_DATA, HL_SECTION_SCALED_DATA) &&
              add_scaled_section(overview, first, event, HL_SECTION_CODE, HL_SECTION_SCALED_CODE)))
            return false;
    }
    return true;
}

static void free_overview(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_overview *)collector)->rows);
}

static struct hl_key_value outcome_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_sample_source *source = resolver->session->measures[access->event].source;
    return hl_key_text(resolver, source->outcome ? source->outcome(access) : "");
}

static const struct hl_ranking *collect_section(struct hl_scan *scan, enum hl_section section,
                                                size_t top)
{
    static const struct hl_key outcome = {.form = HL_KEY_LABEL, .value_of = outcome_of};
    switch (section) {
    case HL_SECTION_DATA:
        return hl_collect_ranking(scan, HL_KEYS(&hl_data_key), HL_SUM_LATENCY, top);
    case HL_SECTION_CALLERS:
        return hl_collect_ranking(scan, HL_KEYS(&hl_function_key, &hl_dso_key, &hl_callers_key),
                                  HL_SUM_LATENCY, top);
    case HL_SECTION_INCLUSIVE:
        return hl_collect_ranking(scan, HL_KEYS(&hl_function_key, &hl_dso_key), HL_SUM_INCLUSIVE,
                                  top);
    case HL_SECTION_COVERAGE:
        return hl_collect_ranking(scan, HL_KEYS(&hl_evidence_key), HL_SUM_LATENCY, 0);
    case HL_SECTION_OUTCOME:
        return hl_collect_ranking(scan, HL_KEYS(&outcome), HL_SUM_LATENCY, 0);
    case HL_SECTION_LINE:
        return hl_collect_ranking(scan, HL_KEYS(&hl_program_line_key, &hl_program_function_key),
                                  HL_SUM_LATENCY, top);
    default:
        return hl_collect_ranking(
            scan, HL_KEYS(&hl_distinct_function_key, &hl_dso_key, &hl_signature_key),
            HL_SUM_LATENCY, top);
    }
}

static bool is_needed(const struct hl_scan *scan, enum hl_section section)
{
    const struct hl_session *session = scan->session;
    for (size_t event = 0; is_shown(scan, section) && event < hl_session_event_count(session);
         event++) {
        if (has_section(&session->measures[event], session->measures[event].kind, section))
            return true;
    }
    return false;
}

static struct hl_overview *collect(struct hl_scan *scan, size_t top,
                                   const struct hl_overview *scaled)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_overview), .finish = finish, .free = free_overview};
    struct hl_overview *overview = hl_scan_add(scan, &ops, 0);
    for (enum hl_section section = 0; overview && section < HL_SECTION_COUNT; section++) {
        if (section == HL_SECTION_LEVEL || !is_needed(scan, section))
            continue;
        overview->rankings[section] = collect_section(scan, section, top);
    }
    const struct hl_ranking *data = overview ? overview->rankings[HL_SECTION_DATA] : NULL;
    if (!data)
        return overview;
    overview->scaled = scaled;
    overview->evidence = hl_collect_row_evidence(scan, HL_KEYS(&hl_data_key));
    overview->advice = scaled ? scaled->advice : hl_collect_advice(scan, data->grouping);
    overview->verdicts = overview->advice ? overview->advice->verdicts : NULL;
    const struct hl_cost_verdicts *own =
        scaled ? hl_collect_cost_verdicts(scan) : overview->verdicts;
    overview->levels = own ? own->levels : NULL;
    overview->footprints = own ? own->footprints : NULL;
    return overview;
}

const struct hl_overview *hl_collect_overview(struct hl_scan *scan, size_t top)
{
    struct hl_scan *scaled = hl_scaled_scan(scan);
    return collect(scan, top, scaled ? collect(scaled, top, NULL) : NULL);
}

struct hl_table *hl_overview_table(const struct hl_overview *overview, struct hl_error *error)
{
    static const char *const sections[HL_SECTION_COUNT] = {
        [HL_SECTION_LEVEL] = "level",
        [HL_SECTION_DATA] = "data",
        [HL_SECTION_CODE] = "code",
        [HL_SECTION_LINE] = "line",
        [HL_SECTION_CALLERS] = "callers",
        [HL_SECTION_INCLUSIVE] = "inclusive",
        [HL_SECTION_OUTCOME] = "address",
        [HL_SECTION_COVERAGE] = "coverage",
        [HL_SECTION_SCALED_DATA] = "scaled data",
        [HL_SECTION_SCALED_CODE] = "scaled code",
    };
    static const struct hl_column columns[] = {
        {"event"},       {"section"},     {"name"},   {"op"},       {"dso"},
        {"callers"},     {"samples"},     {"weight"}, {"percent"},  {"mean_latency"},
        {"p50_latency"}, {"p99_latency"}, {"note"},   {"function"}, {"evidence"},
    };
    const struct hl_scan *scan = overview->collector.scan;
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    hl_footprint_columns_add(table);
    for (size_t at = 0; at < overview->rows.count; at++) {
        const struct hl_overview_row *row = &overview->rows.items[at];
        bool lacks_latency = isnan(row->mean_latency) && row->section != HL_SECTION_INCLUSIVE;
        const char *note = lacks_latency ? "no latency was measured" : NULL;
        struct hl_value values[HL_COUNT(columns) + HL_FOOTPRINT_COLUMNS] = {
            hl_text(hl_session_event_name(scan->session, row->event)),
            hl_text(sections[row->section]),
            hl_text(row->name),
            hl_text(row->op),
            hl_text(row->dso),
            hl_text(row->callers),
            hl_unsigned(row->samples),
            hl_unsigned(row->weight),
            hl_real(row->percent),
            hl_real(row->mean_latency),
            hl_unsigned_unless_zero(row->p50_latency),
            hl_unsigned_unless_zero(row->p99_latency),
            hl_text(row->footprint.note ? row->footprint.note : note),
            hl_text(row->function),
            hl_text(row->evidence),
        };
        hl_footprint_columns_fill(&row->footprint, values + HL_COUNT(columns));
        hl_table_add_row(table, values, HL_COUNT(values));
    }
    hl_table_add_fact(table, (struct hl_column){"advice", NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_advice_table(overview->advice)));
    hl_table_add_fact(table, (struct hl_column){"verdict", NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_cost_verdicts_table(overview->verdicts)));
    return hl_finish_result(table, scan, HL_MATCHED_SAMPLES, error);
}
