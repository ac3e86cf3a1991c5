#include "import/counts/gather.h"

#include <math.h>
#include <string.h>

#include "import/counts/groups.h"
#include "import/counts/number.h"
#include "metric/evaluator.h"

#define MAX_PRINTED_METRICS 1024

/* Two measures of one stretch of time that differ by more than this are not of the same thing. */
#define SAME_TIME 1.5
/* An interval this many times as long as the one before is more than a late wake-up. */
#define GAP 1.9

struct hl_gathered_row {
    struct hl_counter counter;
    struct hl_reading reading;
    uint64_t key;
    uint32_t place;
};

struct hl_gathered_place {
    struct hl_occasion occasion;
    size_t count;
    struct hl_counter *counters;
    struct hl_reading *readings;
    uint64_t *keys;
};

struct place_list HL_ARRAY_OF(struct hl_counts_place);

struct hl_gatherer hl_gatherer_make(hl_counts_visitor *visit, void *data,
                                    struct hl_warnings *warnings)
{
    return (struct hl_gatherer){
        .visit = visit,
        .data = data,
        .warnings = warnings,
        .facts.context = hl_metric_context_make(),
        .run = hl_occasion_make(),
        .place_numbers = hl_map_make(1, sizeof(uint64_t)),
        .time = NAN,
    };
}

static void drop_rows(struct hl_gatherer *gatherer)
{
    gatherer->rows.count = 0;
    gatherer->places.count = 0;
    gatherer->printed.count = 0;
    hl_map_clear(&gatherer->place_numbers);
    hl_arena_reset(&gatherer->arena);
}

static bool is_tool_event(const char *name, const char *event)
{
    if (hl_starts_with(name, "tool/"))
        name += strlen("tool/");
    size_t length = strcspn(name, ":/");
    return hl_span_is_ignoring_case((struct hl_span){name, length}, event);
}

bool hl_is_time_event(const char *name)
{
    return is_tool_event(name, "duration_time") || is_tool_event(name, "user_time") ||
           is_tool_event(name, "system_time");
}

/* Some versions of perf add duration_time up over CPUs, or lose it when they repeat a run. */
static double reconcile(struct hl_gatherer *gatherer, double counted, double by_clock)
{
    if (isnan(by_clock) || (counted < by_clock * SAME_TIME && by_clock < counted * SAME_TIME))
        return counted;
    hl_warn(gatherer->warnings,
            "the saved duration_time disagrees with the elapsed time, which is used instead");
    return by_clock;
}

/* perf saves the time events once, under the first CPU, but they hold for every place. */
static void apply_time_event(struct hl_gatherer *gatherer, const struct hl_gathered_row *row)
{
    const char *name = row->counter.name, *unit = row->counter.unit;
    bool elapsed = is_tool_event(name, "duration_time"), user = is_tool_event(name, "user_time");
    if (!hl_is_time_event(name) || row->reading.state != HL_READING_COUNTED ||
        (elapsed && row->reading.value <= 0))
        return;
    double seconds = row->reading.value / (unit && strcmp(unit, "msec") == 0 ? 1e3 : 1e9);
    struct hl_occasion source = gatherer->places.items[row->place].occasion;
    bool is_first =
        row->place == 0 || gatherer->places.items[row->place - 1].occasion.time < source.time;
    if (elapsed && !hl_is_scope_of_marks(source.scope)) /* which has a time of its own */
        seconds = reconcile(gatherer, seconds, source.elapsed);
    for (size_t at = row->place; at < (is_first ? gatherer->places.count : row->place + 1); at++) {
        struct hl_occasion *occasion = &gatherer->places.items[at].occasion;
        if (!(occasion->time > source.time) && occasion->run == source.run)
            *(elapsed ? &occasion->elapsed : user ? &occasion->user : &occasion->system) = seconds;
    }
}

static void apply_times(struct hl_gatherer *gatherer)
{
    for (size_t at = 0; at < gatherer->places.count; at++) {
        struct hl_occasion *occasion = &gatherer->places.items[at].occasion;
        if (!isnan(occasion->time))
            continue;
        bool sums_intervals = isnan(gatherer->run.elapsed) && gatherer->interval_count > 0;
        occasion->elapsed = sums_intervals ? gatherer->last_time : gatherer->run.elapsed;
        occasion->user = gatherer->run.user;
        occasion->system = gatherer->run.system;
    }
    for (size_t at = 0; at < gatherer->rows.count; at++) {
        if (strchr("dust", hl_lower(gatherer->rows.items[at].counter.name[0])))
            apply_time_event(gatherer, &gatherer->rows.items[at]);
    }
}

static bool sort_into_places(struct hl_gatherer *gatherer)
{
    for (size_t at = 0; at < gatherer->places.count; at++) {
        struct hl_gathered_place *place = &gatherer->places.items[at];
        place->counters = hl_arena_alloc(&gatherer->arena, place->count, sizeof(*place->counters));
        place->readings = hl_arena_alloc(&gatherer->arena, place->count, sizeof(*place->readings));
        place->keys = hl_arena_alloc(&gatherer->arena, place->count, sizeof(*place->keys));
        if (!place->counters || !place->readings || !place->keys)
            return false;
        place->count = 0;
    }
    for (size_t at = 0; at < gatherer->rows.count; at++) {
        const struct hl_gathered_row *row = &gatherer->rows.items[at];
        struct hl_gathered_place *place = &gatherer->places.items[row->place];
        place->counters[place->count] = row->counter;
        place->readings[place->count] = row->reading;
        place->keys[place->count++] = row->key;
    }
    return true;
}

static bool publish(struct place_list *list, const struct hl_gathered_place *place)
{
    if (place->counters[0].group == 0 &&
        !hl_infer_groups(place->counters, place->readings, place->keys, place->count))
        return false;
    uint64_t layout = 0;
    for (size_t at = 0; at < place->count; at++) {
        const struct hl_counter *counter = &place->counters[at];
        layout = hl_hash_mix(hl_hash_mix(layout, place->keys[at]),
                             (uint64_t)counter->group * 2 + counter->hidden);
    }
    return hl_array_push(list, (struct hl_counts_place){place->occasion, place->counters,
                                                        place->readings, place->count, layout});
}

/* Runs of perf stat -x that were appended to one file have nothing between them. */
static void separate_appended_runs(struct hl_gatherer *gatherer, bool *failed)
{
    size_t count = gatherer->rows.count;
    if (gatherer->places.count != 1 || gatherer->has_intervals || !isnan(gatherer->run.elapsed))
        return;
    uint64_t *keys = hl_arena_alloc(&gatherer->arena, count, sizeof(*keys));
    for (size_t at = 0; keys && at < count; at++) {
        const struct hl_gathered_row *row = &gatherer->rows.items[at];
        if (row->counter.group ||
            (row->reading.state == HL_READING_COUNTED && row->reading.coverage < 1))
            return;
        keys[at] = row->key;
    }
    size_t length = keys ? hl_repeated_length(keys, count) : count;
    *failed = !keys || !hl_array_reserve(&gatherer->places, count / length);
    if (*failed || length == count)
        return;
    struct hl_gathered_place place = gatherer->places.items[0];
    place.count = length;
    gatherer->places.count = 0;
    for (size_t at = 0; at < count; at++) {
        if (at % length == 0) {
            place.occasion.run = ++gatherer->run_total;
            gatherer->places.items[gatherer->places.count++] = place;
        }
        gatherer->rows.items[at].place = (uint32_t)(at / length);
    }
}

static void number_run(struct hl_gatherer *gatherer, bool more_follow)
{
    if (gatherer->has_intervals || gatherer->places.items[0].occasion.run > 0 ||
        (gatherer->run_total == 0 && !more_follow))
        return;
    gatherer->run_total++;
    for (size_t at = 0; at < gatherer->places.count; at++)
        gatherer->places.items[at].occasion.run = gatherer->run_total;
}

static bool flush(struct hl_gatherer *gatherer, bool more_follow, struct hl_error *error)
{
    if (gatherer->rows.count == 0)
        return true;
    bool failed = false;
    separate_appended_runs(gatherer, &failed);
    number_run(gatherer, more_follow);
    apply_times(gatherer);

    struct place_list places = {0};
    failed = failed || !sort_into_places(gatherer);
    for (size_t at = 0; !failed && at < gatherer->places.count; at++)
        failed = !publish(&places, &gatherer->places.items[at]);
    struct hl_counts_snapshot snapshot = {places.items, places.count, &gatherer->facts,
                                          gatherer->printed.items, gatherer->printed.count};
    bool done = failed ? hl_fail_memory(error) : gatherer->visit(gatherer->data, &snapshot, error);
    hl_array_free(&places);
    gatherer->snapshot_total++;
    drop_rows(gatherer);
    return done;
}

/* An excerpt does not start at time 0, which shows once the second interval is known to be whole.
 */
static void check_first_interval(struct hl_gatherer *gatherer)
{
    if (gatherer->first_time < gatherer->interval * SAME_TIME)
        return;
    for (size_t at = 0; at < gatherer->places.count; at++)
        gatherer->places.items[at].occasion.elapsed = gatherer->interval;
    hl_warn(
        gatherer->warnings,
        "the counts start at %.3f s, so their first interval is taken to be as long as the second",
        gatherer->first_time);
}

static bool start_snapshot(struct hl_gatherer *gatherer, double time, struct hl_error *error)
{
    bool continues = time > gatherer->time;
    if (continues && gatherer->interval_count == 2)
        check_first_interval(gatherer);
    bool waits_for_third = continues && gatherer->interval_count == 1;
    if (!waits_for_third && !flush(gatherer, true, error))
        return false;
    if (gatherer->run_ended && gatherer->snapshot_total > 0)
        gatherer->run = hl_occasion_make();
    gatherer->run_ended = false;
    gatherer->all_may_be_output = true;
    gatherer->time = time;
    if (isnan(time))
        return true;

    if (!continues) {
        gatherer->interval_count = 0;
        gatherer->first_time = time;
        gatherer->last_time = 0;
    }
    if (gatherer->interval_count > 1 && time - gatherer->last_time > gatherer->interval * GAP &&
        !gatherer->has_gap) {
        gatherer->has_gap = true;
        hl_warn(gatherer->warnings,
                "the counts skip from %.3f s to %.3f s; if lines were left out, the rates after "
                "each such gap are too low",
                gatherer->last_time, time);
    }
    gatherer->has_intervals = true;
    gatherer->interval_count++;
    gatherer->interval = time - gatherer->last_time;
    gatherer->last_time = time;
    return true;
}

static uint64_t mix_span(uint64_t hash, struct hl_span span)
{
    return hl_hash_mix(hash, span.length > 0 ? hl_hash_bytes(span.text, span.length) : 0);
}

static const char *copy(struct hl_gatherer *gatherer, struct hl_span span, bool *failed)
{
    if (span.length == 0)
        return NULL;
    const char *text = hl_arena_substring(&gatherer->arena, span.text, span.length);
    *failed |= !text;
    return text;
}

static struct hl_gathered_place *find_place(struct hl_gatherer *gatherer,
                                            const struct hl_counts_row *row)
{
    uint64_t key = hl_hash_mix(gatherer->interval_count, row->run);
    key = mix_span(mix_span(key, row->scope), row->cgroup);
    bool added, failed = false;
    uint64_t *number = hl_map_insert(&gatherer->place_numbers, &key, &added);
    if (number && added) {
        struct hl_gathered_place place = {.occasion = hl_occasion_make()};
        place.occasion.time = row->time;
        place.occasion.run = row->run;
        place.occasion.elapsed = gatherer->interval;
        place.occasion.scope = copy(gatherer, row->scope, &failed);
        place.occasion.cgroup = copy(gatherer, row->cgroup, &failed);
        *number = gatherer->places.count;
        failed = failed || !hl_array_push(&gatherer->places, place);
    }
    return number && !failed ? &gatherer->places.items[*number] : NULL;
}

bool hl_gather_row(struct hl_gatherer *gatherer, const struct hl_counts_row *row,
                   struct hl_error *error)
{
    bool same_time = isnan(row->time) ? isnan(gatherer->time) : row->time == gatherer->time;
    if (!same_time && gatherer->all_may_be_output && isnan(gatherer->time))
        drop_rows(gatherer);
    if ((!same_time || gatherer->run_ended || gatherer->rows.count == 0) &&
        !start_snapshot(gatherer, row->time, error))
        return false;
    struct hl_gathered_place *place = find_place(gatherer, row);
    if (!place)
        return hl_fail_memory(error);
    if (gatherer->rows.count == HL_MAX_SNAPSHOT_ROWS || ++place->count > HL_MAX_COUNTERS)
        return hl_fail(error, HL_ERROR_LIMIT,
                       "one run or interval has more than %d rows, or %d for one CPU or thread",
                       HL_MAX_SNAPSHOT_ROWS, HL_MAX_COUNTERS);

    bool failed = false;
    struct hl_gathered_row gathered = {
        .counter = {.name = copy(gatherer, row->name, &failed),
                    .pmu = copy(gatherer, row->pmu, &failed),
                    .unit = copy(gatherer, row->unit, &failed),
                    .group = row->group,
                    .hidden = row->hidden},
        .reading = row->reading,
        .key = mix_span(mix_span(mix_span(0, row->name), row->pmu), row->unit),
        .place = (uint32_t)(place - gatherer->places.items),
    };
    gathered.reading.note = copy(gatherer, row->note, &failed);
    gatherer->all_may_be_output &= row->may_be_output;
    gatherer->row_total++;
    return (!failed && hl_array_push(&gatherer->rows, gathered)) || hl_fail_memory(error);
}

void hl_gather_amend(struct hl_gatherer *gatherer, const struct hl_reading *percentages)
{
    if (gatherer->rows.count == 0)
        return;
    struct hl_reading *last = &gatherer->rows.items[gatherer->rows.count - 1].reading;
    if (last->coverage == 1)
        last->coverage = percentages->coverage;
    if (!last->has_spread) {
        last->has_spread = percentages->has_spread;
        last->spread = percentages->spread;
    }
}

void hl_gather_printed(struct hl_gatherer *gatherer, struct hl_span name, struct hl_span value)
{
    struct hl_printed_metric printed = {.precision = 1};
    if (gatherer->snapshot_total > 0 || gatherer->printed.count == MAX_PRINTED_METRICS ||
        !hl_parse_decimal(value, &printed.value))
        return;
    for (size_t at = value.length; at-- > 0;) {
        if (value.text[at] == '.' || value.text[at] == ',')
            printed.precision = pow(10, (double)(at + 1) - (double)value.length);
    }
    /* These are only hints, so one that there is no memory for can go. */
    printed.name = hl_arena_substring(&gatherer->arena, name.text, name.length);
    if (printed.name)
        (void)hl_array_push(&gatherer->printed, printed);
}

void hl_gather_heading(struct hl_gatherer *gatherer)
{
    if (gatherer->all_may_be_output && !gatherer->run_ended && isnan(gatherer->time)) {
        gatherer->row_total -= gatherer->rows.count;
        drop_rows(gatherer);
    }
    gatherer->run_ended = true;
}

void hl_gather_footer(struct hl_gatherer *gatherer, double elapsed)
{
    gatherer->run.elapsed = elapsed;
    gatherer->run_ended = true;
}

bool hl_gather_finish(struct hl_gatherer *gatherer, const char *name, struct hl_error *error)
{
    bool any_shown = gatherer->snapshot_total > 0;
    for (size_t at = 0; at < gatherer->rows.count; at++)
        any_shown |= !gatherer->rows.items[at].counter.hidden;
    for (size_t at = 0; !any_shown && at < gatherer->rows.count; at++)
        gatherer->rows.items[at].counter.hidden = false;
    if (gatherer->row_total == 0 && gatherer->has_bare_metrics)
        return hl_fail(
            error, HL_ERROR_INPUT,
            "%s holds only metrics, as --topdown and --metric-only print them, and this "
            "needs their counts; save `perf stat -M TopdownL1` or `hwlens stat --topdown "
            "--format json`",
            name);
    if (gatherer->row_total == 0)
        return hl_fail(error, HL_ERROR_INPUT,
                       "%s holds no counts; give the output of `hwlens stat` or `perf stat`, which "
                       "both write to standard error unless given -o FILE",
                       name);
    /* The last interval is usually cut short, so two cannot show that they are an excerpt. */
    if (gatherer->interval_count == 1 ||
        (gatherer->interval_count == 2 && gatherer->first_time >= gatherer->interval * SAME_TIME))
        hl_warn(gatherer->warnings,
                "the first interval is taken to last from 0 to %.3f s; if this is an excerpt, its "
                "rates are too low: give three intervals or more",
                gatherer->first_time);
    return flush(gatherer, false, error);
}

void hl_gatherer_free(struct hl_gatherer *gatherer)
{
    hl_array_free(&gatherer->rows);
    hl_array_free(&gatherer->places);
    hl_array_free(&gatherer->printed);
    hl_map_free(&gatherer->place_numbers);
    hl_arena_free(&gatherer->arena);
    hl_arena_free(&gatherer->lasting);
}
