#include "analysis/report.h"

#include "analysis/data/columns.h"
#include "analysis/ranking.h"
#include "analysis/summary.h"

enum { MOST_COLUMNS = HL_MOST_KEYS + HL_MOST_DATA_COLUMNS + 8, ROWS_AHEAD = 8 };

static bool can_be_missing(const struct hl_key_list *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i]->missing)
            return true;
    }
    return false;
}

static struct hl_table *new_table(const struct hl_report_options *options,
                                  const struct hl_grouping *grouping, struct hl_data_columns *data)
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
    struct hl_table *table = hl_table_new(own, HL_COUNT(own));
    for (size_t i = 0; options->inclusive && i < HL_COUNT(inclusive); i++)
        hl_table_add_column(table, inclusive[i]);
    for (size_t i = 0; i < options->keys.count; i++)
        hl_table_add_column(table, hl_key_column(options->keys.items[i]));
    if (table && !hl_data_columns_add(data, grouping, table))
        table->failed = true;
    if (can_be_missing(&options->keys))
        hl_table_add_column(table, (struct hl_column){"note", "Note", HL_COLUMN_OPTIONAL});
    return table;
}

static void add_row(struct hl_table *table, const struct hl_grouping *grouping,
                    const struct hl_data_columns *data, const uint64_t *row, const char *event,
                    uint64_t total_weight)
{
    uint64_t weight = hl_row_sum(grouping, row, HL_SUM_WEIGHT);
    struct hl_value values[MOST_COLUMNS];
    size_t count = 0;
    values[count++] = hl_text(event);
    values[count++] = hl_real(hl_percent(weight, total_weight));
    values[count++] = hl_unsigned(hl_row_sum(grouping, row, HL_SUM_SAMPLES));
    values[count++] = hl_unsigned(weight);
    if (grouping->last_sum == HL_SUM_INCLUSIVE_WEIGHT) {
        weight = hl_row_sum(grouping, row, HL_SUM_INCLUSIVE_WEIGHT);
        values[count++] = hl_real(hl_percent(weight, total_weight));
        values[count++] = hl_unsigned(hl_row_sum(grouping, row, HL_SUM_INCLUSIVE_SAMPLES));
        values[count++] = hl_unsigned(weight);
    }

    struct hl_key_room rooms[HL_MOST_KEYS];
    const char *note = NULL;
    for (size_t i = 0; i < grouping->keys.count; i++, count++) {
        const struct hl_key *key = grouping->keys.items[i];
        values[count] = hl_key_show(key, hl_row_value(grouping, row, i), &rooms[i]);
        if (values[count].kind == HL_VALUE_NULL && !note)
            note = key->missing;
    }
    count += hl_data_columns_fill(data, grouping, row, values + count);
    if (note)
        values[count++] = hl_text(note);
    hl_table_add_row(table, values, count);
}

static struct hl_table *left_out_table(const struct hl_session *session,
                                       const struct hl_ranking *ranking)
{
    static const struct hl_column columns[] = {{"event"}, {"rows"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t i = 0; i < ranking->event_count; i++) {
        if (ranking->events[i].left_out > 0)
            hl_table_add(table, hl_text(hl_session_event_name(session, i)),
                         hl_unsigned(ranking->events[i].left_out));
    }
    return table;
}

static struct hl_table *make_table(const struct hl_session *session,
                                   const struct hl_report_options *options,
                                   const struct hl_grouping *grouping, struct hl_data_columns *data,
                                   const struct hl_scan_totals *totals, struct hl_error *error)
{
    struct hl_ranking ranking;
    struct hl_table *table = NULL;
    if (hl_rank(&ranking, grouping, hl_session_event_count(session), grouping->last_sum,
                options->top, error)) {
        table = new_table(options, grouping, data);
        for (size_t event = 0; event < ranking.event_count; event++) {
            const struct hl_ranked_row *rows = ranking.events[event].rows.items;
            for (size_t i = 0, count = ranking.events[event].rows.count; i < count; i++) {
                /* The rows lie scattered over the tally. */
                __builtin_prefetch(rows[HL_MIN(i + ROWS_AHEAD, count - 1)].row +
                                   grouping->tally.key_words);
                __builtin_prefetch(rows[HL_MIN(i + ROWS_AHEAD, count - 1)].row);
                add_row(table, grouping, data, rows[i].row, hl_session_event_name(session, event),
                        totals->events[event].weight);
            }
        }
        hl_table_add_fact(table, (struct hl_column){"rows_left_out", NULL, HL_COLUMN_DATA_ONLY},
                          hl_detail(left_out_table(session, &ranking)));
        hl_add_scan_summary(table, session, totals);
        table = hl_table_finish(table, error);
    }
    hl_ranking_free(&ranking);
    return table;
}

struct hl_table *hl_report(const struct hl_session *session,
                           const struct hl_report_options *options, struct hl_error *error)
{
    struct hl_grouping groupings[1 + HL_MOST_DATA_GROUPINGS] = {
        {options->keys, options->inclusive ? HL_SUM_INCLUSIVE_WEIGHT : HL_SUM_WEIGHT}};
    struct hl_data_columns data;
    size_t count = 1 + hl_data_columns_prepare(&data, session, &options->keys, groupings + 1);
    struct hl_scan_totals totals;
    struct hl_table *table = NULL;
    if (hl_group_samples(session, options->filter, groupings, count, &totals, error)) {
        table = make_table(session, options, &groupings[0], &data, &totals, error);
        hl_scan_totals_free(&totals);
    }
    hl_data_columns_free(&data);
    for (size_t i = 0; i < count; i++)
        hl_grouping_free(&groupings[i]);
    return table;
}
