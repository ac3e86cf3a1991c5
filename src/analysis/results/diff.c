#include "analysis/results/diff.h"

#include <math.h>

#include "analysis/collect/grouping.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "analysis/scan/summary.h"

#define NO_MATCH SIZE_MAX
enum { BEFORE, AFTER, SIDES };

struct side {
    struct hl_scan *scan;
    const struct hl_grouping *by_key[HL_MOST_KEYS];
};

/* One name in both recordings. */
struct pair {
    const char *name;
    struct hl_sums sums[SIDES];
};

struct pairs {
    HL_ARRAY(struct pair) list;
    struct hl_names names; /* numbered as the list is */
    struct hl_sums wholes[SIDES];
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
    into->squares_low += from.squares_low;
    into->squares_high += from.squares_high;
}

/* The two sessions have nothing in common but the text of their labels. */
static bool pair_rows(struct pairs *pairs, size_t side, const struct hl_grouping *grouping,
                      size_t event)
{
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        if (hl_row_event(walk.row) != event)
            continue;
        const char *name = hl_row_label(grouping, walk.row, 0);
        uint32_t number = hl_names_add(&pairs->names, name, strlen(name));
        if (number == HL_NO_NAME ||
            (number == pairs->list.count && !hl_array_push(&pairs->list, (struct pair){name})))
            return false;
        add_sums(&pairs->list.items[number].sums[side], hl_row_sums(grouping, walk.row));
        add_sums(&pairs->wholes[side], hl_row_sums(grouping, walk.row));
    }
    return !grouping->collector.scan->resolver->labeler.failed;
}

static bool compare_key(const struct side *sides, const size_t *events, size_t key,
                        struct hl_comparison *rows)
{
    struct pairs pairs = {0};
    const struct hl_sums *wholes = pairs.wholes;
    bool done = pair_rows(&pairs, BEFORE, sides[BEFORE].by_key[key], events[BEFORE]) &&
                pair_rows(&pairs, AFTER, sides[AFTER].by_key[key], events[AFTER]);
    for (size_t at = 0; done && at < pairs.list.count; at++) {
        const struct hl_sums *sums = pairs.list.items[at].sums;
        double before = 100 * (double)sums[BEFORE].weight / (double)wholes[BEFORE].weight,
               after = 100 * (double)sums[AFTER].weight / (double)wholes[AFTER].weight;
        double variance =
            variance_of(&sums[BEFORE], &wholes[BEFORE]) + variance_of(&sums[AFTER], &wholes[AFTER]);
        done = hl_array_push(rows,
                             (struct hl_compared){summary_of(&sides[BEFORE], events[BEFORE]).name,
                                                  sides->by_key[key]->keys.items[0]->name,
                                                  pairs.list.items[at].name, "%", before, after,
                                                  after - before, 100 * sqrt(variance), true});
    }
    hl_array_free(&pairs.list);
    hl_names_free(&pairs.names);
    return done;
}

static bool compare_events(const struct side *sides, const struct hl_key_list *keys,
                           struct hl_comparison *rows)
{
    for (size_t event = 0; event < sides[BEFORE].scan->totals.event_count; event++) {
        size_t events[SIDES] = {event, match_of(&sides[BEFORE], event, &sides[AFTER])};
        for (size_t key = 0; events[AFTER] != NO_MATCH && key < keys->count; key++) {
            if (applies_to(keys->items[key], summary_of(&sides[BEFORE], event).kind) &&
                !compare_key(sides, events, key, rows))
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
    for (const struct side *side = sides; side < sides + SIDES; side++) {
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
                   name_of(&sides[BEFORE]), name_of(&sides[AFTER]));
}

static void add_side(struct hl_table *table, const struct side *side, const struct side *other,
                     const char *key)
{
    struct hl_warnings warnings = {0};
    hl_scan_warnings(side->scan, &warnings);
    for (size_t event = 0; event < side->scan->totals.event_count; event++) {
        if (side->scan->totals.events[event].samples > 0 &&
            match_of(side, event, other) == NO_MATCH)
            hl_warn(&warnings, "%s is not compared: the other recording has no samples of it",
                    summary_of(side, event).name);
    }
    for (size_t at = 0; table && at < hl_warnings_count(&warnings); at++)
        hl_warn(&table->warnings, "%s: %s", name_of(side), hl_warnings_at(&warnings, at));
    hl_warnings_free(&warnings);
    hl_table_add_fact(table, (struct hl_column){key, NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_events_table(side->scan, HL_MATCHED_SAMPLES)));
}

/* Addresses and IDs differ from run to run, so only names can be compared. */
static bool choose_keys(struct hl_key_list *keys, struct hl_error *error)
{
    if (keys->count == 0)
        *keys = HL_KEYS(&hl_level_key, &hl_data_key, &hl_symbol_key);
    for (size_t at = 0; at < keys->count; at++) {
        if (keys->items[at] == &hl_symbol_key)
            keys->items[at] = &hl_function_key;
        if (keys->items[at] == &hl_data_key)
            keys->items[at] = &hl_stable_data_key;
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
    for (size_t key = 0; key < keys->count; key++)
        side->by_key[key] =
            hl_collect_grouping(side->scan, HL_KEYS(keys->items[key]), HL_SUM_SQUARES);
    return hl_scan_run(side->scan, error);
}

struct hl_table *hl_diff(const struct hl_session *before, const struct hl_session *after,
                         const struct hl_diff_options *options, double *largest_change,
                         struct hl_error *error)
{
    struct hl_key_list keys = options->keys;
    struct side sides[SIDES] = {0};
    struct hl_comparison rows = {0};
    struct hl_table *table = NULL;
    if (choose_keys(&keys, error) &&
        scan_side(&sides[BEFORE], before, options->filter, &keys, error) &&
        scan_side(&sides[AFTER], after, options->filter, &keys, error) &&
        (compare_events(sides, &keys, &rows) || hl_fail_memory(error)) &&
        (rows.count > 0 || fail_without_rows(sides, error))) {
        table = hl_comparison_table(&rows, "Points", options->top, largest_change);
        add_side(table, &sides[BEFORE], &sides[AFTER], "events_before");
        add_side(table, &sides[AFTER], &sides[BEFORE], "events_after");
        table = hl_table_finish(table, error);
    }
    hl_array_free(&rows);
    hl_scan_free(sides[BEFORE].scan);
    hl_scan_free(sides[AFTER].scan);
    return table;
}
