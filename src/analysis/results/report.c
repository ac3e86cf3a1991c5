#include "analysis/results/report.h"

#include "analysis/keys/data.h"
#include "analysis/keys/keys.h"
#include "analysis/keys/value.h"
#include "analysis/results/footprint_columns.h"
#include "analysis/scan/summary.h"

enum {
    MOST_COLUMNS = HL_MOST_KEYS + HL_MOST_DATA_COLUMNS + HL_FOOTPRINT_COLUMNS +
                   HL_MOST_BREAKDOWN_COLUMNS + HL_MEAN_COUNT + 10,
    ROWS_AHEAD = 8
};

static bool is_always_shown(struct hl_span name)
{
    static const char *const names[] = {"overhead", "percent", "sample",
                                        "samples",  "period",  "weight"};
    for (size_t at = 0; at < HL_COUNT(names); at++) {
        if (hl_span_is_ignoring_case(name, names[at]))
            return true;
    }
    return false;
}

bool hl_report_fields_parse(struct hl_report_options *options, const char *text,
                            struct hl_error *error)
{
    struct hl_span name;
    for (struct hl_span rest = hl_span_of(text + (*text == '+'));
         hl_span_split(&rest, ',', &name);) {
        name = hl_span_trim(name);
        const struct hl_key *key;
        if (hl_breakdown_named(name))
            options->breakdowns |= hl_breakdown_named(name);
        else if (hl_mean_named(name))
            options->means |= hl_mean_named(name);
        else if (hl_span_is_ignoring_case(name, "scaled_percent"))
            options->shows_scaled = true;
        else if (is_always_shown(name))
            continue;
        else if (!(key = hl_key_find(name, error)))
            return hl_fail(error, HL_ERROR_USAGE,
                           "'%.*s' is not a field; the fields are op, cache, memory, snoop, dtlb, "
                           "level, weight1 to weight3, scaled_percent, overhead, sample, period "
                           "and the sort keys",
                           (int)HL_MIN(name.length, 100), name.text);
        else if (!hl_keys_parse(&options->keys, key->name, error))
            return false;
    }
    return !(options->breakdowns | options->means) || options->keys.count < HL_MOST_KEYS ||
           hl_fail(error, HL_ERROR_USAGE, "with -F, at most %d sort keys can be used at once",
                   HL_MOST_KEYS - 1);
}

const struct hl_report *hl_collect_report(struct hl_scan *scan,
                                          const struct hl_report_options *options)
{
    static const struct hl_collector_ops ops = {.size = sizeof(struct hl_report)};
    struct hl_report *report = hl_scan_add(scan, &ops, 0);
    if (!report)
        return NULL;
    unsigned sums = (options->inclusive ? HL_SUM_INCLUSIVE : 0) |
                    (options->unscaled && !options->shows_scaled ? 0 : HL_SUM_SCALED);
    report->ranking = hl_collect_ranking(scan, options->keys, sums, options->top);
    if (hl_key_index(&options->keys, &hl_data_key) < options->keys.count) {
        report->data = hl_collect_data_columns(scan, options->keys);
        report->footprints = hl_collect_footprints(scan);
    }
    if (options->breakdowns)
        report->breakdown = hl_collect_breakdown(scan, options->keys, options->breakdowns);
    if (options->means)
        report->means = hl_collect_means(scan, options->keys, options->means);
    report->shows_scaled = options->shows_scaled;
    report->evidence = hl_collect_row_evidence(scan, options->keys);
    return report;
}

static bool can_be_missing(const struct hl_key_list *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i]->missing)
            return true;
    }
    return false;
}

static struct hl_table *new_table(const struct hl_report *report)
{
    static const struct hl_column own[] = {
        {"event", NULL, HL_COLUMN_GROUP | HL_COLUMN_DATA_ONLY},
        {"percent", "Share", HL_COLUMN_PERCENT},
        {"samples", "Samples"},
        {"weight", "Weight"},
    };
    static const struct hl_column inclusive[] = {
        {"inclusive_percent", "With callees", HL_COLUMN_PERCENT},
        {"inclusive_samples", NULL, HL_COLUMN_DATA_ONLY},
        {"inclusive_weight", NULL, HL_COLUMN_DATA_ONLY},
    };
    const struct hl_grouping *grouping = report->ranking->grouping;
    struct hl_table *table = hl_table_new(own, HL_COUNT(own));
    for (size_t i = 0; grouping->inclusive_offset && i < HL_COUNT(inclusive); i++)
        hl_table_add_column(table, inclusive[i]);
    if (report->means)
        hl_mean_columns_add(report->means, table);
    if (report->breakdown)
        hl_breakdown_columns_add(report->breakdown, table);
    for (size_t i = 0; i < grouping->keys.count; i++)
        hl_table_add_column(table, hl_key_column(grouping->keys.items[i]));
    if (report->data) {
        hl_data_columns_add(table);
        hl_footprint_columns_add(table);
    }
    if (report->evidence)
        hl_table_add_column(table, (struct hl_column){"evidence", "Type from", HL_COLUMN_OPTIONAL});
    if (report->data || can_be_missing(&grouping->keys))
        hl_table_add_column(table, (struct hl_column){"note", "Note", HL_COLUMN_OPTIONAL});
    if (grouping->scaled_offset)
        hl_table_add_column(table, (struct hl_column){"scaled_percent", "Scaled",
                                                      report->shows_scaled ? HL_COLUMN_PERCENT
                                                                           : HL_COLUMN_DATA_ONLY});
    return table;
}

static struct hl_footprint footprint_of(const struct hl_report *report, const uint64_t *row)
{
    const struct hl_grouping *grouping = report->ranking->grouping;
    struct hl_key_value data =
        hl_row_value(grouping, row, hl_key_index(&grouping->keys, &hl_data_key));
    return hl_footprint_of(report->footprints, hl_row_event(row), hl_key_identity(data));
}

/* For each event, also over the rows that are left out. NULL when memory runs out. */
static struct hl_sums *sum_scaled(const struct hl_grouping *grouping)
{
    struct hl_sums *totals =
        calloc(grouping->collector.scan->totals.event_count + 1, sizeof(*totals));
    for (struct hl_tally_walk walk = {&grouping->tally};
         totals && grouping->scaled_offset && hl_tally_next(&walk);) {
        struct hl_sums sums = hl_row_sums(grouping, walk.row);
        totals[hl_row_event(walk.row)].scaled_low += sums.scaled_low;
        totals[hl_row_event(walk.row)].scaled_high += sums.scaled_high;
    }
    return totals;
}

static void add_row(struct hl_table *table, const struct hl_report *report, const uint64_t *row,
                    double scaled_total)
{
    const struct hl_scan *scan = report->collector.scan;
    const struct hl_grouping *grouping = report->ranking->grouping;
    uint64_t total_weight = scan->totals.events[hl_row_event(row)].weight;
    struct hl_sums sums = hl_row_sums(grouping, row);
    struct hl_value values[MOST_COLUMNS];
    size_t count = 0;
    values[count++] = hl_text(hl_session_event_name(scan->session, hl_row_event(row)));
    values[count++] = hl_real(hl_percent(sums.weight, total_weight));
    values[count++] = hl_unsigned(sums.samples);
    values[count++] = hl_unsigned(sums.weight);
    if (grouping->inclusive_offset) {
        values[count++] = hl_real(hl_percent(sums.inclusive_weight, total_weight));
        values[count++] = hl_unsigned(sums.inclusive_samples);
        values[count++] = hl_unsigned(sums.inclusive_weight);
    }
    if (report->means)
        count += hl_means_fill(report->means, row, values + count);
    if (report->breakdown)
        count += hl_breakdown_fill(report->breakdown, row, values + count);

    struct hl_key_room rooms[HL_MOST_KEYS];
    const char *note = NULL;
    for (size_t i = 0; i < grouping->keys.count; i++, count++) {
        const struct hl_key *key = grouping->keys.items[i];
        values[count] = hl_key_show(scan->resolver, key, hl_row_value(grouping, row, i), &rooms[i]);
        if (values[count].kind == HL_VALUE_NULL && !note)
            note = key->missing;
    }
    if (report->data) {
        struct hl_footprint footprint = footprint_of(report, row);
        count += hl_data_columns_fill(report->data, grouping, row, values + count);
        count += hl_footprint_columns_fill(&footprint, values + count);
        note = note ? note : footprint.note;
    }
    if (report->evidence)
        values[count++] = hl_text(hl_row_evidence(report->evidence, row));
    if (report->data || can_be_missing(&grouping->keys))
        values[count++] = hl_text(note);
    if (grouping->scaled_offset)
        values[count++] = hl_real(100 * hl_scaled_weight(sums) / scaled_total);
    hl_table_add_row(table, values, count);
}

static struct hl_table *left_out_table(const struct hl_scan *scan, const struct hl_ranking *ranking)
{
    static const struct hl_column columns[] = {{"event"}, {"rows"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t i = 0; i < scan->totals.event_count; i++) {
        if (ranking->events[i].left_out > 0)
            hl_table_add(table, hl_text(hl_session_event_name(scan->session, i)),
                         hl_unsigned(ranking->events[i].left_out));
    }
    return table;
}

struct hl_table *hl_report_table(const struct hl_report *report, struct hl_error *error)
{
    const struct hl_scan *scan = report->collector.scan;
    const struct hl_ranking *ranking = report->ranking;
    struct hl_sums *totals = sum_scaled(ranking->grouping);
    if (!totals)
        return hl_table_finish(NULL, error);
    struct hl_table *table = new_table(report);
    for (size_t event = 0; event < scan->totals.event_count; event++) {
        const struct hl_ranked_row *rows = ranking->events[event].rows.items;
        for (size_t i = 0, count = ranking->events[event].rows.count; i < count; i++) {
            /* The rows lie scattered over the tally. */
            const uint64_t *ahead = rows[HL_MIN(i + ROWS_AHEAD, count - 1)].row;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + ranking->grouping->tally.key_words);
            add_row(table, report, rows[i].row, hl_scaled_weight(totals[event]));
        }
    }
    free(totals);
    hl_table_add_fact(table, (struct hl_column){"rows_left_out", NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(left_out_table(scan, ranking)));
    return hl_finish_result(table, scan, HL_MATCHED_SAMPLES, error);
}
