#include "analysis/diff/diff.h"

#include <math.h>

#include "analysis/collect/grouping.h"
#include "analysis/diff/functions.h"
#include "analysis/diff/lines.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "analysis/keys/own_code.h"
#include "analysis/scan/summary.h"

#define NO_MATCH SIZE_MAX

struct side {
    struct hl_scan *scan;
    const struct hl_grouping *by_key[HL_MOST_KEYS];
};

/* One name in both recordings. */
struct pair {
    const char *name, *note;
    struct hl_sums sums[HL_SIDES];
};

struct pairs {
    HL_ARRAY(struct pair) list;
    struct hl_names names; /* numbered as the list is */
    struct hl_sums wholes[HL_SIDES];
};

/* What a weight times its period is counted in. */
struct unit {
    const char *name;
    double size;
    bool is_time;
};

static struct hl_event_summary summary_of(const struct side *side, size_t event)
{
    return hl_event_summary(side->scan, event, HL_MATCHED_SAMPLES);
}

/* By name; or the only two, if they measure accesses, whose events each CPU names differently. */
static size_t match_of(const struct side *side, size_t event, const struct side *other)
{
    struct hl_event_summary own = summary_of(side, event);
    if (own.totals.samples == 0)
        return NO_MATCH;
    bool are_alone = own.kind == HL_MEASURE_ACCESSES && hl_sampled_events(side->scan) == 1 &&
                     hl_sampled_events(other->scan) == 1;
    for (size_t at = 0; at < other->scan->totals.event_count; at++) {
        struct hl_event_summary candidate = summary_of(other, at);
        if (candidate.totals.samples > 0 && ((are_alone && candidate.kind == HL_MEASURE_ACCESSES) ||
                                             strcmp(own.name, candidate.name) == 0))
            return at;
    }
    return NO_MATCH;
}

static double squares_of(const struct hl_sums *sums)
{
    return ldexp((double)sums->squares_high, 32) + (double)sums->squares_low;
}

/*
 * The variance of part / whole, where each sample's weight is an independent draw. That of 0% or
 * 100% would be nil however few the samples, so it is at least what one sample can change.
 */
static double variance_of(const struct hl_sums *part, const struct hl_sums *whole)
{
    double share = (double)part->weight / (double)whole->weight;
    double squared_whole = (double)whole->weight * (double)whole->weight;
    double one_sample = squares_of(whole) / squared_whole;
    return fmax(((1 - share) * (1 - share) * squares_of(part) +
                 share * share * (squares_of(whole) - squares_of(part))) /
                    squared_whole,
                one_sample * one_sample);
}

static bool applies_to(const struct hl_key *key, enum hl_measure_kind kind)
{
    if (key == &hl_level_key)
        return kind == HL_MEASURE_ACCESSES;
    return kind != HL_MEASURE_CODE || !(key->needs & (HL_NEED_DATA | HL_NEED_IDENTITY));
}

static void add_sums(struct hl_sums *into, struct hl_sums from)
{
    into->weight += from.weight;
    into->scaled_low += from.scaled_low;
    into->scaled_high += from.scaled_high;
    into->squares_low += from.squares_low;
    into->squares_high += from.squares_high;
}

static const struct hl_matching *matching_of(const struct hl_key *key)
{
    if (key == &hl_source_line_key || key == &hl_own_line_key)
        return &hl_line_matching;
    return key == &hl_function_key ? &hl_function_matching : NULL;
}

static bool list_rows(struct hl_side_rows *rows, enum hl_side side,
                      const struct hl_grouping *grouping, size_t event)
{
    rows->sessions[side] = grouping->collector.scan->session;
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        if (hl_row_event(walk.row) != event)
            continue;
        struct hl_side_row row = {side, hl_row_label(grouping, walk.row, 0),
                                  .sums = hl_row_sums(grouping, walk.row)};
        if (matching_of(rows->key))
            row.place = hl_row_value(grouping, walk.row, 1);
        if (!hl_array_push(&rows->list, row))
            return false;
    }
    return !grouping->collector.scan->resolver->labeler.failed;
}

/* The two sessions have nothing in common but the text of their names. */
static bool pair_rows(struct pairs *pairs, const struct hl_side_rows *rows)
{
    for (size_t at = 0; at < rows->list.count; at++) {
        const struct hl_side_row *row = &rows->list.items[at];
        uint32_t number = hl_names_add(&pairs->names, row->name, strlen(row->name));
        if (number == HL_NO_NAME ||
            (number == pairs->list.count && !hl_array_push(&pairs->list, (struct pair){row->name})))
            return false;
        struct pair *pair = &pairs->list.items[number];
        /* The order of the rows is chance, and must not choose the note. */
        if (row->note && (!pair->note || strcmp(row->note, pair->note) < 0))
            pair->note = row->note;
        add_sums(&pair->sums[row->side], row->sums);
        add_sums(&pairs->wholes[row->side], row->sums);
    }
    return true;
}

static const struct unit *unit_of(const struct side *side, size_t event)
{
    static const struct unit milliseconds = {"ms", 1e6, true}, cycles = {"cycles", 1},
                             events = {"events", 1};
    const struct hl_perf_attr *attr = &side->scan->session->recording->events.items[event].attr;
    if (hl_attr_is_clock(attr))
        return &milliseconds;
    return summary_of(side, event).unit == HL_WEIGHED_BY_LATENCY ? &cycles : &events;
}

/* NULL for the events of different CPUs, whose periods count different things. */
static const struct unit *common_unit(const struct side *sides, const size_t *events)
{
    const struct unit *unit = unit_of(&sides[HL_BEFORE], events[HL_BEFORE]);
    return unit == unit_of(&sides[HL_AFTER], events[HL_AFTER]) &&
                   strcmp(summary_of(&sides[HL_BEFORE], events[HL_BEFORE]).name,
                          summary_of(&sides[HL_AFTER], events[HL_AFTER]).name) == 0
               ? unit
               : NULL;
}

/*
 * Samples arrive by chance, so the variance of their sum is the sum of their squares. A name
 * without samples may have missed one.
 */
static double absolute_variance(const struct hl_sums *part, const struct hl_sums *whole,
                                uint64_t samples)
{
    const struct hl_sums *known = part->weight > 0 ? part : whole;
    double period = hl_scaled_weight(*known) / (double)known->weight;
    return period * period * squares_of(known) / (known == part ? 1 : (double)samples);
}

static struct hl_absolute_costs absolute_costs(const struct side *sides, const size_t *events,
                                               const struct hl_sums *sums,
                                               const struct hl_sums *wholes)
{
    const struct unit *unit = common_unit(sides, events);
    double variance = 0;
    for (size_t side = 0; side < HL_SIDES; side++) {
        if (!unit || hl_scaled_weight(wholes[side]) == 0)
            return (struct hl_absolute_costs){0};
        variance += absolute_variance(&sums[side], &wholes[side],
                                      sides[side].scan->totals.events[events[side]].samples);
    }
    return (struct hl_absolute_costs){
        unit->name, unit->is_time, hl_scaled_weight(sums[HL_BEFORE]) / unit->size,
        hl_scaled_weight(sums[HL_AFTER]) / unit->size, sqrt(variance) / unit->size};
}

static struct hl_compared compare_sums(const struct side *sides, const size_t *events,
                                       const struct hl_sums *sums, const struct hl_sums *wholes)
{
    double before = 100 * (double)sums[HL_BEFORE].weight / (double)wholes[HL_BEFORE].weight,
           after = 100 * (double)sums[HL_AFTER].weight / (double)wholes[HL_AFTER].weight;
    double variance = variance_of(&sums[HL_BEFORE], &wholes[HL_BEFORE]) +
                      variance_of(&sums[HL_AFTER], &wholes[HL_AFTER]);
    struct hl_compared row = {
        .event = summary_of(&sides[HL_BEFORE], events[HL_BEFORE]).name,
        .unit = "%",
        .before = before,
        .after = after,
        .change = after - before,
        .standard_error = 100 * sqrt(variance),
        .can_fail_gate = true,
        .absolute = absolute_costs(sides, events, sums, wholes),
    };
    if (row.absolute.is_time && !hl_is_noise(&row) && hl_is_absolute_noise(&row.absolute))
        row.note = "its time is within noise";
    return row;
}

static bool compare_key(const struct side *sides, const size_t *events, size_t key,
                        struct hl_diff *diff, bool adds_total)
{
    struct pairs pairs = {0};
    struct hl_side_rows rows = {.key = sides->by_key[key]->keys.items[0], .texts = &diff->texts};
    const struct hl_matching *matching = matching_of(rows.key);
    bool done = list_rows(&rows, HL_BEFORE, sides[HL_BEFORE].by_key[key], events[HL_BEFORE]) &&
                list_rows(&rows, HL_AFTER, sides[HL_AFTER].by_key[key], events[HL_AFTER]) &&
                (!matching || matching->rename(&rows)) && pair_rows(&pairs, &rows);
    for (size_t at = 0; done && at < pairs.list.count; at++) {
        struct hl_compared row =
            compare_sums(sides, events, pairs.list.items[at].sums, pairs.wholes);
        row.kind = rows.key->name;
        row.name = pairs.list.items[at].name;
        if (pairs.list.items[at].note)
            row.note = pairs.list.items[at].note;
        done = hl_array_push(&diff->rows, row);
    }
    if (done && adds_total)
        done =
            hl_array_push(&diff->totals, compare_sums(sides, events, pairs.wholes, pairs.wholes));
    hl_array_free(&rows.list);
    hl_array_free(&pairs.list);
    hl_names_free(&pairs.names);
    return done;
}

static bool compare_events(const struct side *sides, const struct hl_key_list *keys,
                           struct hl_diff *diff)
{
    for (size_t event = 0; event < sides[HL_BEFORE].scan->totals.event_count; event++) {
        size_t events[HL_SIDES] = {event, match_of(&sides[HL_BEFORE], event, &sides[HL_AFTER])};
        size_t totals = diff->totals.count;
        for (size_t key = 0; events[HL_AFTER] != NO_MATCH && key < keys->count; key++) {
            if (applies_to(keys->items[key], summary_of(&sides[HL_BEFORE], event).kind) &&
                !compare_key(sides, events, key, diff, diff->totals.count == totals))
                return false;
        }
    }
    return true;
}

static const char *name_of(const struct side *side)
{
    return side->scan->session->recording->name;
}

static bool fail_without_rows(const struct side *sides, struct hl_error *error)
{
    for (const struct side *side = sides; side < sides + HL_SIDES; side++) {
        const struct hl_conditions *conditions = &side->scan->filter->conditions;
        if (conditions->count == 0 || hl_sampled_events(side->scan) > 0)
            continue;
        hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "nothing to compare:");
        for (size_t at = 0; at < conditions->count; at++)
            hl_error_append(error, " --where %.200s", conditions->items[at].written);
        hl_error_append(error, " matches none of the samples of %s", name_of(side));
        return false;
    }
    return hl_fail(error, HL_ERROR_INPUT,
                   "%s and %s have no samples of a common event; `hwlens info` lists their events",
                   name_of(&sides[HL_BEFORE]), name_of(&sides[HL_AFTER]));
}

static void add_side(struct hl_table *table, const struct side *side, const struct side *other,
                     const char *key)
{
    struct hl_warnings warnings = {0};
    hl_scan_warnings(side->scan, &warnings);
    for (size_t event = 0; event < side->scan->totals.event_count; event++) {
        struct hl_event_summary own = summary_of(side, event);
        size_t match = match_of(side, event, other);
        if (own.totals.samples > 0 && match == NO_MATCH)
            hl_warn(&warnings, "%s is not compared: the other recording has no samples of it",
                    own.name);
        if (match != NO_MATCH && own.kernel_left_out && !summary_of(other, match).kernel_left_out)
            hl_warn(&warnings,
                    "only the other recording samples the kernel, so their totals differ");
    }
    for (size_t at = 0; table && at < hl_warnings_count(&warnings); at++)
        hl_warn(&table->warnings, "%s: %s", name_of(side), hl_warnings_at(&warnings, at));
    hl_warnings_free(&warnings);
    hl_table_add_fact(table, (struct hl_column){key, NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_events_table(side->scan, HL_MATCHED_SAMPLES)));
}

static struct hl_table *totals_table(const struct hl_comparison *totals)
{
    static const struct hl_column columns[] = {{"event"},  {"before"}, {"after"},       {"unit"},
                                               {"change"}, {"noise"},  {"within_noise"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < totals->count; at++) {
        const struct hl_absolute_costs *costs = &totals->items[at].absolute;
        if (costs->unit)
            hl_table_add(table, hl_text(totals->items[at].event), hl_real(costs->before),
                         hl_real(costs->after), hl_text(costs->unit),
                         hl_real(costs->after - costs->before),
                         hl_real(HL_STANDARD_ERRORS_OF_NOISE * costs->standard_error),
                         hl_boolean(hl_is_absolute_noise(costs)));
    }
    return table;
}

/* The key whose labels survive a new run and a rebuild. */
static const struct hl_key *stable_key(const struct hl_key *key)
{
    static const struct hl_key *const pairs[][2] = {
        {&hl_symbol_key, &hl_function_key},    {&hl_distinct_function_key, &hl_function_key},
        {&hl_data_key, &hl_stable_data_key},   {&hl_type_key, &hl_stable_type_key},
        {&hl_field_key, &hl_stable_field_key},
    };
    for (size_t at = 0; at < HL_COUNT(pairs); at++) {
        if (pairs[at][0] == key)
            return pairs[at][1];
    }
    return key;
}

/* Addresses and IDs differ from run to run, so only names can be compared. */
static bool choose_keys(struct hl_key_list *keys, struct hl_error *error)
{
    if (keys->count == 0)
        *keys = HL_KEYS(&hl_level_key, &hl_data_key, &hl_symbol_key);
    for (size_t at = 0; at < keys->count; at++) {
        keys->items[at] = stable_key(keys->items[at]);
        if (hl_key_has_number(keys->items[at]->form))
            return hl_fail(
                error, HL_ERROR_USAGE,
                "%s is a number or an address, which differs from run to run; compare by a name",
                keys->items[at]->name);
    }
    return true;
}

static bool scan_side(struct side *side, const struct hl_session *session,
                      const struct hl_filter *filter, const struct hl_key_list *keys,
                      struct hl_error *error)
{
    side->scan = hl_scan_new(session, filter);
    for (size_t key = 0; key < keys->count; key++) {
        struct hl_key_list grouped = HL_KEYS(keys->items[key]);
        const struct hl_matching *matching = matching_of(keys->items[key]);
        if (matching)
            grouped.items[grouped.count++] = &matching->place_key;
        side->by_key[key] =
            hl_collect_grouping(side->scan, grouped, HL_SUM_SQUARES | HL_SUM_SCALED);
    }
    return hl_scan_run(side->scan, error);
}

struct hl_table *hl_compare_recordings(struct hl_diff *diff, const struct hl_session *before,
                                       const struct hl_session *after,
                                       const struct hl_diff_options *options,
                                       struct hl_error *error)
{
    struct hl_key_list keys = options->keys;
    struct side sides[HL_SIDES] = {0};
    struct hl_table *table = NULL;
    if (choose_keys(&keys, error) &&
        scan_side(&sides[HL_BEFORE], before, options->filter, &keys, error) &&
        scan_side(&sides[HL_AFTER], after, options->filter, &keys, error) &&
        (compare_events(sides, &keys, diff) || hl_fail_memory(error)) &&
        (diff->rows.count > 0 || fail_without_rows(sides, error))) {
        table = hl_comparison_table(&diff->rows, "Points", options->top, &diff->largest_change);
        hl_table_add_fact(table, (struct hl_column){"totals", NULL, HL_COLUMN_DATA_ONLY},
                          hl_detail(totals_table(&diff->totals)));
        add_side(table, &sides[HL_BEFORE], &sides[HL_AFTER], "events_before");
        add_side(table, &sides[HL_AFTER], &sides[HL_BEFORE], "events_after");
        table = hl_table_finish(table, error);
    }
    hl_scan_free(sides[HL_BEFORE].scan);
    hl_scan_free(sides[HL_AFTER].scan);
    return table;
}

void hl_diff_free(struct hl_diff *diff)
{
    hl_arena_free(&diff->texts);
    hl_array_free(&diff->rows);
    hl_array_free(&diff->totals);
}
