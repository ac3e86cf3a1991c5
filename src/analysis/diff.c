#include "analysis/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/summary.h"
#include "base/comparison.h"

#define NO_MATCH SIZE_MAX
enum { BEFORE, AFTER, SIDES };

/* In whole numbers, so that the order of adding does not matter. */
struct sums {
    uint64_t weight;
    uint64_t squares_low, squares_high;
};

struct side {
    const struct hl_session *session;
    const struct hl_key_list *keys;
    struct hl_map *sums; /* for each worker, by event, key and label; then all in the first */
    struct hl_scan_totals totals;
};

struct share {
    double weight, squares;
};

static void add_sums(struct sums *into, struct sums from)
{
    into->weight += from.weight;
    into->squares_high +=
        from.squares_high +
        __builtin_add_overflow(into->squares_low, from.squares_low, &into->squares_low);
}

static bool visit(void *context, const struct hl_worker *worker, const struct hl_access *accesses,
                  size_t count, struct hl_error *error)
{
    const struct side *side = context;
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        uint64_t weight = HL_MIN(access->weight, UINT32_MAX);
        for (size_t key = 0; key < side->keys->count; key++) {
            uint64_t label = side->keys->items[key]->value_of(worker->resolver, access).label;
            struct sums *sums = hl_map_insert(&side->sums[worker->number],
                                              (uint64_t[]){access->event, key, label}, NULL);
            if (!sums)
                return hl_fail_memory(error);
            add_sums(sums, (struct sums){access->weight, weight * weight});
        }
    }
    return true;
}

static bool measure_side(struct side *side, const struct hl_filter *filter, struct hl_error *error)
{
    struct hl_visitor visitor = {.context = side, .visit = visit};
    for (size_t key = 0; key < side->keys->count; key++)
        visitor.needs |= side->keys->items[key]->needs;
    side->sums = calloc(side->session->workers, sizeof(*side->sums));
    if (!side->sums)
        return hl_fail_memory(error);
    for (unsigned worker = 0; worker < side->session->workers; worker++)
        side->sums[worker] = hl_map_make(3, sizeof(struct sums));
    if (!hl_scan(side->session, filter, &visitor, &side->totals, error))
        return false;
    for (unsigned worker = 1; worker < side->session->workers; worker++) {
        for (size_t at = 0; at < side->sums[worker].count; at++) {
            struct sums *sums =
                hl_map_insert(&side->sums[0], hl_map_key_at(&side->sums[worker], at), NULL);
            if (!sums)
                return hl_fail_memory(error);
            add_sums(sums, *(const struct sums *)hl_map_value_at(&side->sums[worker], at));
        }
    }
    return true;
}

static enum hl_measure_kind kind_of(const struct side *side, size_t event)
{
    return hl_measured_kind(side->session, event, &side->totals.events[event]);
}

static size_t sampled_events(const struct side *side)
{
    size_t count = 0;
    for (size_t event = 0; event < hl_session_event_count(side->session); event++)
        count += side->totals.events[event].samples > 0;
    return count;
}

/* By name; or the only two, if they measure accesses, whose events each CPU names differently. */
static size_t match_of(const struct side *side, size_t event, const struct side *other)
{
    bool are_alone = kind_of(side, event) == HL_MEASURE_ACCESSES && sampled_events(side) == 1 &&
                     sampled_events(other) == 1;
    for (size_t at = 0; at < hl_session_event_count(other->session); at++) {
        if (other->totals.events[at].samples > 0 &&
            ((are_alone && kind_of(other, at) == HL_MEASURE_ACCESSES) ||
             strcmp(hl_session_event_name(side->session, event),
                    hl_session_event_name(other->session, at)) == 0))
            return at;
    }
    return NO_MATCH;
}

/*
 * The variance of part / whole, where each sample's weight is an independent draw. That of 0% or
 * 100% would be nil however few the samples, so it is at least what one sample can change.
 */
static double variance_of(struct share part, struct share whole)
{
    double share = part.weight / whole.weight, squared_whole = whole.weight * whole.weight;
    double one_sample = whole.squares / squared_whole;
    return fmax(((1 - share) * (1 - share) * part.squares +
                 share * share * (whole.squares - part.squares)) /
                    squared_whole,
                one_sample * one_sample);
}

static bool is_telling(const struct hl_key *key, enum hl_measure_kind kind)
{
    if (key == hl_key_named("level"))
        return kind == HL_MEASURE_ACCESSES;
    return kind != HL_MEASURE_CODE || !(key->needs & HL_NEED_DATA);
}

static bool compare_key(const struct side *sides, const size_t *events, size_t key,
                        struct hl_comparison *rows)
{
    struct named {
        const char *name;
        struct share shares[SIDES];
    };
    HL_ARRAY(struct named) parts = {0};
    struct hl_names names = {0};
    struct share wholes[SIDES] = {0};
    bool done = true;
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t at = 0; done && at < sides[side].sums->count; at++) {
            const uint64_t *words = hl_map_key_at(sides[side].sums, at);
            const struct sums *sums = hl_map_value_at(sides[side].sums, at);
            if (words[0] != events[side] || words[1] != key)
                continue;
            const char *name = hl_label_at(words[2]);
            uint32_t number = hl_names_add(&names, name, strlen(name));
            done = number != HL_NO_NAME &&
                   (number < parts.count || hl_array_push(&parts, (struct named){name}));
            if (!done)
                break;
            struct share part = parts.items[number].shares[side] =
                (struct share){(double)sums->weight,
                               ldexp((double)sums->squares_high, 64) + (double)sums->squares_low};
            wholes[side] = (struct share){wholes[side].weight + part.weight,
                                          wholes[side].squares + part.squares};
        }
    }
    for (size_t at = 0; done && at < parts.count; at++) {
        const struct share *shares = parts.items[at].shares;
        double before = 100 * shares[BEFORE].weight / wholes[BEFORE].weight,
               after = 100 * shares[AFTER].weight / wholes[AFTER].weight;
        double variance =
            variance_of(shares[BEFORE], wholes[BEFORE]) + variance_of(shares[AFTER], wholes[AFTER]);
        done = hl_array_push(
            rows, (struct hl_compared){hl_session_event_name(sides[BEFORE].session, events[BEFORE]),
                                       sides->keys->items[key]->name, parts.items[at].name, "%",
                                       before, after, after - before, 100 * sqrt(variance), true});
    }
    hl_array_free(&parts);
    hl_names_free(&names);
    return done;
}

static void add_side(struct hl_table *table, const struct side *side, const struct side *other,
                     const char *key)
{
    struct hl_warnings warnings = {0};
    hl_scan_warnings(side->session, &side->totals, &warnings);
    for (size_t event = 0; event < hl_session_event_count(side->session); event++) {
        if (side->totals.events[event].samples > 0 && match_of(side, event, other) == NO_MATCH)
            hl_warn(&warnings, "%s is not compared: the other recording has no samples of it",
                    hl_session_event_name(side->session, event));
    }
    for (size_t at = 0; table && at < hl_warnings_count(&warnings); at++)
        hl_warn(&table->warnings, "%s: %s", side->session->recording->name,
                hl_warnings_at(&warnings, at));
    hl_warnings_free(&warnings);
    hl_table_add_fact(table, (struct hl_column){key, NULL, HL_COLUMN_DATA_ONLY},
                      hl_detail(hl_event_summary(side->session, &side->totals)));
}

static struct hl_table *compare_sides(const struct side *sides, size_t top, struct hl_error *error)
{
    struct hl_comparison rows = {0};
    bool done = true;
    for (size_t event = 0; done && event < hl_session_event_count(sides[BEFORE].session); event++) {
        size_t events[SIDES] = {event, sides[BEFORE].totals.events[event].samples > 0
                                           ? match_of(&sides[BEFORE], event, &sides[AFTER])
                                           : NO_MATCH};
        for (size_t key = 0; done && events[AFTER] != NO_MATCH && key < sides->keys->count; key++)
            done = !is_telling(sides->keys->items[key], kind_of(&sides[BEFORE], event)) ||
                   compare_key(sides, events, key, &rows) || hl_fail_memory(error);
    }
    done = done &&
           (rows.count > 0 ||
            hl_fail(error, HL_ERROR_INPUT,
                    "%s and %s have no samples of a common event; `hwlens info` lists their events",
                    sides[BEFORE].session->recording->name, sides[AFTER].session->recording->name));
    struct hl_table *table = done ? hl_comparison_table(&rows, "Points", top) : NULL;
    hl_array_free(&rows);
    if (!done)
        return NULL;
    add_side(table, &sides[BEFORE], &sides[AFTER], "events_before");
    add_side(table, &sides[AFTER], &sides[BEFORE], "events_after");
    return hl_table_finish(table, error);
}

/* Addresses and IDs differ from run to run, so only names can be compared. */
static bool choose_keys(struct hl_key_list *keys, struct hl_error *error)
{
    static const struct hl_key data = {"data", NULL, HL_KEY_LABEL, HL_NEED_DATUM,
                                       hl_key_lasting_data};
    if (keys->count == 0 && !hl_keys_parse(keys, "level,data,sym", error))
        return false;
    for (size_t at = 0; at < keys->count; at++) {
        if (keys->items[at] == hl_key_named("sym"))
            keys->items[at] = &hl_function_key;
        if (keys->items[at] == hl_key_named("data"))
            keys->items[at] = &data;
        if (keys->items[at]->form != HL_KEY_LABEL)
            return hl_fail(
                error, HL_ERROR_USAGE,
                "%s is a number or an address, which differs from run to run; compare by a name",
                keys->items[at]->name);
    }
    return true;
}

struct hl_table *hl_diff(const struct hl_session *before, const struct hl_session *after,
                         const struct hl_diff_options *options, struct hl_error *error)
{
    struct hl_key_list keys = options->keys;
    struct side sides[SIDES] = {{before, &keys}, {after, &keys}};
    bool done = choose_keys(&keys, error) && measure_side(&sides[BEFORE], options->filter, error) &&
                measure_side(&sides[AFTER], options->filter, error);
    struct hl_table *table = done ? compare_sides(sides, options->top, error) : NULL;
    for (struct side *side = sides; side < sides + SIDES; side++) {
        for (unsigned worker = 0; side->sums && worker < side->session->workers; worker++)
            hl_map_free(&side->sums[worker]);
        free(side->sums);
        hl_scan_totals_free(&side->totals);
    }
    return table;
}
