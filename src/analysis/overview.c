#include "analysis/overview.h"

#include "analysis/key_values.h"
#include "analysis/levels.h"
#include "analysis/summary.h"

enum part { CODE, DATA, LEVELS, OUTCOMES, CALLERS, INCLUSIVE, PART_COUNT };

enum column {
    EVENT,
    SECTION,
    NAME,
    OP,
    DSO,
    CALL_PATH,
    SAMPLES,
    WEIGHT,
    PERCENT,
    MEAN,
    P50,
    P99,
    NOTE,
    COLUMN_COUNT,
};

static const struct hl_column columns[COLUMN_COUNT] = {
    [EVENT] = {"event"},     [SECTION] = {"section"},
    [NAME] = {"name"},       [OP] = {"op"},
    [DSO] = {"dso"},         [CALL_PATH] = {"callers"},
    [SAMPLES] = {"samples"}, [WEIGHT] = {"weight"},
    [PERCENT] = {"percent"}, [MEAN] = {"mean_latency"},
    [P50] = {"p50_latency"}, [P99] = {"p99_latency"},
    [NOTE] = {"note"},
};

#define NO_LATENCY "no latency was measured"

struct overview {
    const struct hl_session *session;
    struct hl_table *table;
    struct hl_scan_totals totals;
    struct hl_grouping groupings[PART_COUNT]; /* those that some event needs */
    struct hl_ranking rankings[PART_COUNT];   /* likewise */
    enum part parts[PART_COUNT];
    size_t count;
};

static struct hl_key_value timer_outcome(struct hl_resolver *resolver,
                                         const struct hl_access *access)
{
    const char *name = access->flags & HL_ACCESS_LESS_CERTAIN
                           ? "got a less certain address: a jump may have led there"
                       : access->flags & HL_ACCESS_SKIDDED
                           ? "got a less certain address: its access was a few instructions back"
                           : hl_timer_outcome_name((enum hl_timer_outcome)access->timer_outcome);
    return hl_key_label(hl_label_text(&resolver->labeler, name));
}

static struct hl_grouping grouping_of(enum part part)
{
    static const struct hl_key outcome = {.form = HL_KEY_LABEL, .value_of = timer_outcome};
    const struct hl_key *dso = hl_key_named("dso");
    switch (part) {
    case CODE:
        return (struct hl_grouping){{{&hl_function_key, dso}, 2}, HL_SUM_LATENCY};
    case DATA:
        return (struct hl_grouping){{{hl_key_named("data")}, 1}, HL_SUM_LATENCY};
    case OUTCOMES:
        return (struct hl_grouping){{{&outcome}, 1}, HL_SUM_LATENCY};
    case CALLERS:
        return (struct hl_grouping){{{&hl_function_key, dso, hl_key_named("callers")}, 3},
                                    HL_SUM_LATENCY};
    case INCLUSIVE:
        return (struct hl_grouping){{{&hl_function_key, dso}, 2}, HL_SUM_INCLUSIVE_WEIGHT};
    default:
        return hl_level_grouping();
    }
}

static bool applies(enum part part, enum hl_measure_kind kind, bool has_callers)
{
    switch (part) {
    case DATA:
        return kind != HL_MEASURE_CODE;
    case LEVELS:
        return kind == HL_MEASURE_ACCESSES;
    case OUTCOMES:
        return kind == HL_MEASURE_TIME;
    case CALLERS:
    case INCLUSIVE:
        return has_callers;
    default:
        return true;
    }
}

static void choose_parts(struct overview *overview)
{
    static const enum part order[] = {LEVELS, DATA, CODE, CALLERS, INCLUSIVE, OUTCOMES};
    const struct hl_session *session = overview->session;
    for (size_t i = 0; i < HL_COUNT(order); i++) {
        bool needed = order[i] == CODE;
        for (size_t event = 0; !needed && event < hl_session_event_count(session); event++)
            needed = applies(order[i], session->measures[event].kind,
                             session->measures[event].has_callers);
        if (needed) {
            overview->parts[overview->count] = order[i];
            overview->groupings[overview->count++] = grouping_of(order[i]);
        }
    }
}

static void add_row(struct overview *overview, size_t event, struct hl_value row[COLUMN_COUNT],
                    uint64_t samples, uint64_t weight)
{
    row[EVENT] = hl_text(hl_session_event_name(overview->session, event));
    row[SAMPLES] = hl_unsigned(samples);
    row[WEIGHT] = hl_unsigned(weight);
    row[PERCENT] = hl_real(hl_percent(weight, overview->totals.events[event].weight));
    hl_table_add_row(overview->table, row, COLUMN_COUNT);
}

static bool add_levels(struct overview *overview, size_t index, size_t event)
{
    struct hl_level_list levels = {0};
    bool found = hl_levels_of(&overview->groupings[index], &overview->rankings[index].events[event],
                              &levels);
    for (size_t i = 0; found && i < levels.count; i++) {
        const struct hl_level_totals *level = &levels.items[i];
        bool is_access = level->op != 0 || level->level != HL_LEVEL_UNKNOWN;
        struct hl_value row[COLUMN_COUNT] = {
            [SECTION] = hl_text("level"),
            [NAME] = hl_text(is_access ? hl_level_name(level->level) : "no memory access"),
            [OP] = hl_text(level->op ? hl_direction_name(level->op) : "none"),
            [NOTE] = hl_text(level->timed ? NULL : NO_LATENCY),
        };
        if (level->timed > 0) {
            row[MEAN] = hl_real(level->mean);
            row[P50] = hl_unsigned(level->p50);
            row[P99] = hl_unsigned(level->p99);
        }
        add_row(overview, event, row, level->samples, level->weight);
    }
    hl_array_free(&levels);
    return found;
}

static void add_ranked_row(struct overview *overview, size_t index, const uint64_t *sums)
{
    static const char *const sections[PART_COUNT] = {
        [CODE] = "code",       [DATA] = "data",           [OUTCOMES] = "address",
        [CALLERS] = "callers", [INCLUSIVE] = "inclusive",
    };
    static const enum column key_columns[] = {NAME, DSO, CALL_PATH};
    const struct hl_grouping *grouping = &overview->groupings[index];
    enum part part = overview->parts[index];
    struct hl_value row[COLUMN_COUNT] = {[SECTION] = hl_text(sections[part])};
    for (size_t i = 0; i < HL_MIN(grouping->keys.count, HL_COUNT(key_columns)); i++)
        row[key_columns[i]] = hl_text(hl_key_text(hl_row_value(grouping, sums, i)));
    if (part == INCLUSIVE) {
        add_row(overview, hl_row_event(sums), row,
                hl_row_sum(grouping, sums, HL_SUM_INCLUSIVE_SAMPLES),
                hl_row_sum(grouping, sums, HL_SUM_INCLUSIVE_WEIGHT));
        return;
    }
    uint64_t timed = hl_row_sum(grouping, sums, HL_SUM_TIMED);
    if (timed > 0)
        row[MEAN] = hl_real((double)hl_row_sum(grouping, sums, HL_SUM_LATENCY) / (double)timed);
    else
        row[NOTE] = hl_text(NO_LATENCY);
    add_row(overview, hl_row_event(sums), row, hl_row_sum(grouping, sums, HL_SUM_SAMPLES),
            hl_row_sum(grouping, sums, HL_SUM_WEIGHT));
}

static bool add_event(struct overview *overview, size_t event)
{
    const struct hl_event_totals *totals = &overview->totals.events[event];
    enum hl_measure_kind kind = hl_measured_kind(overview->session, event, totals);
    for (size_t i = 0; i < overview->count; i++) {
        const struct hl_event_ranking *ranked = &overview->rankings[i].events[event];
        if (!applies(overview->parts[i], kind, overview->session->measures[event].has_callers))
            continue;
        if (overview->parts[i] != LEVELS) {
            for (size_t row = 0; row < ranked->rows.count; row++)
                add_ranked_row(overview, i, ranked->rows.items[row].row);
        } else if (totals->source_bits != 0 && !add_levels(overview, i, event)) {
            return false;
        }
    }
    return true;
}

static bool fill_table(struct overview *overview, size_t top, struct hl_error *error)
{
    size_t event_count = hl_session_event_count(overview->session);
    for (size_t i = 0; i < overview->count; i++) {
        enum part part = overview->parts[i];
        if (!hl_rank(&overview->rankings[i], &overview->groupings[i], event_count,
                     part == INCLUSIVE ? HL_SUM_INCLUSIVE_WEIGHT : HL_SUM_WEIGHT,
                     part == LEVELS || part == OUTCOMES ? 0 : top, error))
            return false;
    }
    for (size_t event = 0; event < event_count; event++) {
        if (!add_event(overview, event))
            return hl_fail_memory(error);
    }
    hl_add_scan_summary(overview->table, overview->session, &overview->totals);
    return true;
}

struct hl_table *hl_overview(const struct hl_session *session, const struct hl_filter *filter,
                             size_t top, struct hl_error *error)
{
    struct overview overview = {session, hl_table_new(columns, COLUMN_COUNT)};
    choose_parts(&overview);
    bool done = hl_group_samples(session, filter, overview.groupings, overview.count,
                                 &overview.totals, error) &&
                fill_table(&overview, top, error);
    hl_scan_totals_free(&overview.totals);
    for (size_t i = 0; i < overview.count; i++) {
        hl_ranking_free(&overview.rankings[i]);
        hl_grouping_free(&overview.groupings[i]);
    }
    if (done)
        return hl_table_finish(overview.table, error);
    hl_table_free(overview.table);
    return NULL;
}
