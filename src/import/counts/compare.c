#include "import/counts/compare.h"

#include <math.h>
#include <string.h>

#include "base/comparison.h"
#include "count/mean.h"

enum { BEFORE, AFTER, SIDES };

/* One event or metric over all intervals or runs of one file. */
struct series {
    struct hl_mean mean;
    uint64_t last_occasion;
    bool adds_up;   /* an event's intervals */
    bool is_series; /* its values differ for other reasons than chance */
    bool is_invalid;
    struct hl_reading first;
};

struct item {
    struct hl_compared row;
    struct series sides[SIDES];
};

struct comparer {
    struct hl_names keys;
    HL_ARRAY(struct item) items;
    struct hl_buffer key;
    struct hl_arena arena;
    size_t side;
    uint64_t occasion;
    bool has_named_metrics;
};

static struct item *find_item(struct comparer *comparer, const struct hl_result *result,
                              const struct hl_occasion *occasion)
{
    struct hl_buffer *key = &comparer->key;
    key->size = 0;
    hl_buffer_format(key, "%s%s%s", occasion->scope ? occasion->scope : "",
                     occasion->scope && occasion->cgroup ? " " : "",
                     occasion->cgroup ? occasion->cgroup : "");
    size_t place_length = key->size;
    hl_buffer_format(key, "%c%s", result->metric ? '=' : ' ', result->name);
    if (result->pmu && !strstr(result->name, result->pmu))
        hl_buffer_format(key, " [%s]", result->pmu);
    if (key->failed)
        return NULL;

    struct hl_buffer lower = {0};
    for (size_t at = 0; at < key->size; at++)
        hl_buffer_add_char(&lower, hl_lower(key->data[at]));
    uint32_t number =
        lower.failed ? HL_NO_NAME : hl_names_add(&comparer->keys, lower.data, lower.size);
    hl_buffer_free(&lower);
    if (number != comparer->items.count)
        return number == HL_NO_NAME ? NULL : &comparer->items.items[number];

    struct hl_compared row = {
        .event =
            place_length > 0 ? hl_arena_substring(&comparer->arena, key->data, place_length) : NULL,
        .kind = result->metric ? "metric" : "event",
        .name = hl_arena_string(&comparer->arena, hl_buffer_string(key) + place_length + 1),
        .unit = result->unit ? hl_arena_string(&comparer->arena, result->unit) : NULL,
        /* More of an event is worse. Of a metric, nothing says which way is. */
        .can_fail_gate = comparer->has_named_metrics == (result->metric != NULL),
        .fails_either_way = result->metric != NULL,
    };
    return row.name && hl_array_push(&comparer->items, (struct item){row})
               ? &comparer->items.items[number]
               : NULL;
}

static bool add_results(void *context, const struct hl_results *results,
                        const struct hl_occasion *occasion, struct hl_error *error)
{
    struct comparer *comparer = context;
    comparer->occasion++;
    for (const struct hl_result *result = results->items; result < results->items + results->count;
         result++) {
        struct item *item = find_item(comparer, result, occasion);
        if (!item)
            return hl_fail_memory(error);
        struct series *series = &item->sides[comparer->side];
        bool is_summary = series->is_series && isnan(occasion->time);
        /* An event that was counted in several groups is taken once. */
        if (series->last_occasion == comparer->occasion || is_summary ||
            result->reading.state != HL_READING_COUNTED)
            continue;
        if (series->mean.count == 0)
            series->first = result->reading;
        series->first.coverage = HL_MIN(series->first.coverage, result->reading.coverage);
        series->last_occasion = comparer->occasion;
        series->is_series = !isnan(occasion->time);
        series->adds_up = series->is_series && !result->metric;
        series->is_invalid |= result->invalid;
        hl_mean_add(&series->mean,
                    &(struct hl_reading){HL_READING_COUNTED, result->reading.value, .coverage = 1});
    }
    return true;
}

static double value_of(const struct series *series)
{
    return series->mean.count == 0
               ? NAN
               : series->mean.value * (series->adds_up ? series->mean.count : 1);
}

static double standard_error_of(const struct series *series)
{
    struct hl_reading reading =
        series->mean.count > 1 ? hl_mean_reading(&series->mean) : series->first;
    return reading.has_spread && !series->is_series ? fabs(value_of(series)) * reading.spread / 100
                                                    : NAN;
}

static struct hl_compared conclude(const struct item *item)
{
    const struct series *before = &item->sides[BEFORE], *after = &item->sides[AFTER];
    struct hl_compared row = item->row;
    row.before = value_of(before);
    row.after = value_of(after);
    row.change = row.after == row.before ? 0 : 100 * (row.after - row.before) / fabs(row.before);
    row.standard_error =
        100 * hypot(standard_error_of(before), standard_error_of(after)) / fabs(row.before);
    if (isnan(row.before) || isnan(row.after))
        row.note = isnan(row.after)
                       ? isnan(row.before) ? "counted in neither" : "counted only before"
                       : "counted only after";
    else if (before->is_invalid || after->is_invalid)
        row.note = "invalid: a value is impossible";
    else if (isinf(row.change))
        row.note = "it was 0 before";
    else if (HL_MIN(before->first.coverage, after->first.coverage) < 1)
        row.note = "estimated from part of the time";
    row.can_fail_gate &= !before->is_invalid && !after->is_invalid;
    return row;
}

static struct hl_table *make_table(const struct comparer *comparer, size_t top,
                                   double *largest_change, struct hl_error *error)
{
    struct hl_comparison rows = {0};
    bool done = true, has_common = false, has_noise = false;
    for (size_t at = 0; done && at < comparer->items.count; at++) {
        struct hl_compared row = conclude(&comparer->items.items[at]);
        has_common |= !isnan(row.change);
        has_noise |= !isnan(row.standard_error);
        done = hl_array_push(&rows, row) || hl_fail_memory(error);
    }
    done = done && (has_common || hl_fail(error, HL_ERROR_INPUT,
                                          "the two files have no counted event in common"));
    struct hl_table *table =
        done ? hl_comparison_table(&rows, "Change %", top, largest_change) : NULL;
    hl_array_free(&rows);
    if (table && !has_noise)
        hl_warn(&table->warnings,
                "the noise is not known; count both several times, as with `stat -r 5`");
    return done ? hl_table_finish(table, error) : NULL;
}

struct hl_table *hl_compare_counts(struct hl_saved_job *before, struct hl_saved_job *after,
                                   size_t top, double *largest_change, struct hl_error *error)
{
    struct comparer comparer = {.has_named_metrics = before->names.count > 0};
    before->sink = after->sink = (struct hl_result_sink){.add = add_results, .context = &comparer};
    before->events_suffice = after->events_suffice = true;
    bool done = hl_saved_job_run(before, error);
    comparer.side = AFTER;
    struct hl_table *table = done && hl_saved_job_run(after, error)
                                 ? make_table(&comparer, top, largest_change, error)
                                 : NULL;
    hl_table_add_warnings(table, &before->warnings);
    hl_table_add_warnings(table, &after->warnings);
    hl_names_free(&comparer.keys);
    hl_array_free(&comparer.items);
    hl_buffer_free(&comparer.key);
    hl_arena_free(&comparer.arena);
    return table;
}
