#include "import/counts/stat_record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/collect/tally.h"
#include "count/counters.h"
#include "perfdata/chunk.h"
#include "perfdata/recording.h"

enum { UPDATE_UNIT = 0, UPDATE_SCALE = 1 };
enum { CONFIG_AGGREGATION = 0, AGGREGATE_NOTHING = 0, AGGREGATE_EVERYTHING = 1 };
enum { ROUND_OF_INTERVAL = 0 };

struct event_state {
    const char *unit;
    double scale;
    bool was_read;
};

/* One event on one CPU and thread. The file has running totals. */
struct place_state {
    struct hl_raw_count before, now;
    bool advanced;
};

struct reader {
    const struct hl_recording *recording;
    struct hl_gatherer *gatherer;
    struct event_state *events;
    struct hl_map places; /* by event, CPU and thread */
    struct hl_map sums;   /* by event and CPU, for one round */
    struct hl_arena arena;
    bool per_cpu;
    bool has_intervals;
};

static void read_update(struct reader *reader, struct hl_cursor body)
{
    uint64_t kind = hl_cursor_u64(&body);
    uint32_t event = hl_events_find_id(&reader->recording->events, hl_cursor_u64(&body));
    if (event == HL_NO_EVENT || body.overrun)
        return;
    if (kind == UPDATE_UNIT) {
        size_t length;
        const char *unit = hl_cursor_text(&body, body.left, &length);
        reader->events[event].unit = hl_arena_substring(&reader->arena, unit, length);
    } else if (kind == UPDATE_SCALE) {
        uint64_t bits = hl_cursor_u64(&body);
        memcpy(&reader->events[event].scale, &bits, sizeof(bits));
    }
}

static void read_configuration(struct reader *reader, struct hl_cursor body)
{
    for (uint64_t left = hl_cursor_u64(&body); left > 0 && !body.overrun; left--) {
        uint64_t term = hl_cursor_u64(&body), value = hl_cursor_u64(&body);
        if (term != CONFIG_AGGREGATION || body.overrun)
            continue;
        reader->per_cpu = value == AGGREGATE_NOTHING;
        /* perf has renumbered the other modes between its versions. */
        if (value > AGGREGATE_EVERYTHING)
            hl_warn(reader->gatherer->warnings,
                    "the counts of all CPUs and threads are added up; to keep them apart, give the "
                    "output of `perf stat report`");
    }
}

static bool read_count(struct reader *reader, struct hl_cursor body)
{
    uint64_t key[3];
    /* perf's own events, such as duration_time, have no ID, and what it stores for them is no
     * count. */
    uint64_t id = hl_cursor_u64(&body);
    key[0] = id == 0 ? HL_NO_EVENT : hl_events_find_id(&reader->recording->events, id);
    key[1] = hl_cursor_u32(&body);
    key[2] = hl_cursor_u32(&body);
    struct hl_raw_count now;
    now.count = hl_cursor_u64(&body);
    now.enabled = hl_cursor_u64(&body);
    now.running = hl_cursor_u64(&body);
    if (key[0] == HL_NO_EVENT || body.overrun)
        return true;
    struct place_state *place = hl_map_insert(&reader->places, key, NULL);
    if (!place)
        return false;
    place->now = now;
    place->advanced = reader->events[key[0]].was_read = true;
    return true;
}

static bool sum_places(struct reader *reader)
{
    hl_map_clear(&reader->sums);
    for (size_t at = 0; at < reader->places.count; at++) {
        const uint64_t *key = hl_map_key_at(&reader->places, at);
        struct place_state *place = hl_map_value_at(&reader->places, at);
        if (!place->advanced)
            continue;
        struct hl_reading *sum = hl_map_insert(
            &reader->sums, (uint64_t[]){key[0], reader->per_cpu ? key[1] : HL_NO_CPU}, NULL);
        if (!sum)
            return false;
        struct hl_raw_count before =
            place->now.count < place->before.count ? (struct hl_raw_count){0} : place->before;
        double scale = reader->events[key[0]].scale;
        struct hl_reading part = hl_reading_make(
            place->now.count - before.count, place->now.enabled - before.enabled,
            place->now.running - before.running, scale > 0 && isfinite(scale) ? scale : 1);
        part.cpus = key[1] != HL_NO_CPU;
        hl_reading_add(sum, &part);
        *place = (struct place_state){.before = place->now};
    }
    for (size_t event = 0; reader->sums.count > 0 && event < reader->recording->events.count;
         event++) {
        if (reader->events[event].was_read ||
            hl_is_time_event(reader->recording->events.items[event].name))
            continue;
        struct hl_reading *sum = hl_map_insert(
            &reader->sums, (uint64_t[]){event, hl_map_key_at(&reader->sums, 0)[1]}, NULL);
        if (!sum)
            return false;
        sum->state = HL_READING_UNSUPPORTED;
    }
    return true;
}

static bool gather_round(struct reader *reader, double time, struct hl_error *error)
{
    if (!sum_places(reader))
        return hl_fail_memory(error);
    for (size_t at = 0; at < reader->sums.count; at++) {
        const uint64_t *key = hl_map_key_at(&reader->sums, at);
        const char *unit = reader->events[key[0]].unit;
        char scope[sizeof("CPU4294967295")] = "";
        if (key[1] != HL_NO_CPU)
            snprintf(scope, sizeof(scope), "CPU%u", (unsigned)key[1]);
        struct hl_counts_row row = {
            .time = time,
            .scope = hl_span_of(scope),
            .name = hl_span_of(reader->recording->events.items[key[0]].name),
            .unit = hl_span_of(unit ? unit : ""),
            .reading = *(const struct hl_reading *)hl_map_value_at(&reader->sums, at),
        };
        if (!hl_gather_row(reader->gatherer, &row, error))
            return false;
    }
    return true;
}

static bool end_round(struct reader *reader, struct hl_cursor body, struct hl_error *error)
{
    bool is_interval = hl_cursor_u64(&body) == ROUND_OF_INTERVAL;
    double seconds = (double)hl_cursor_u64(&body) / 1e9;
    /* After intervals, the last round only repeats their totals. */
    if (reader->has_intervals && !is_interval)
        return true;
    reader->has_intervals = is_interval;
    if (!gather_round(reader, is_interval ? seconds : NAN, error))
        return false;
    if (!is_interval)
        hl_gather_footer(reader->gatherer, seconds);
    return true;
}

static bool read_record(struct reader *reader, const struct hl_record *record,
                        struct hl_error *error)
{
    struct hl_cursor body = hl_record_body(record);
    if (record->type == HL_RECORD_EVENT_UPDATE)
        read_update(reader, body);
    if (record->type == HL_RECORD_STAT_CONFIG)
        read_configuration(reader, body);
    if (record->type == HL_RECORD_STAT)
        return read_count(reader, body) || hl_fail_memory(error);
    return record->type != HL_RECORD_STAT_ROUND || end_round(reader, body, error);
}

static bool read_records(struct reader *reader, struct hl_error *error)
{
    struct hl_chunk chunk = {0};
    bool done = true;
    for (size_t number = 0; done && number < reader->recording->chunks.count; number++) {
        done = hl_chunk_fetch(&chunk, reader->recording, number, error);
        struct hl_chunk_walk walk = hl_chunk_walk(&chunk);
        for (struct hl_record record; done && hl_chunk_next(&walk, &record);)
            done = read_record(reader, &record, error);
    }
    hl_chunk_free(&chunk);
    return done && (reader->has_intervals || gather_round(reader, NAN, error));
}

static void note_machine(const struct hl_features *features, struct hl_gatherer *gatherer)
{
    struct hl_metric_context *context = &gatherer->facts.context;
    if (features->cpuid)
        context->cpuid = hl_arena_string(&gatherer->lasting, features->cpuid);
    if (features->cpus_online > 0) {
        context->literals[HL_LITERAL_NUM_CPUS] = features->cpus_available;
        context->literals[HL_LITERAL_NUM_CPUS_ONLINE] = features->cpus_online;
    }
}

static bool read_recording(const struct hl_recording *recording, struct hl_gatherer *gatherer,
                           struct hl_error *error)
{
    struct reader reader = {
        .recording = recording,
        .gatherer = gatherer,
        .events = calloc(recording->events.count + 1, sizeof(*reader.events)),
        .places = hl_map_make(3, sizeof(struct place_state)),
        .sums = hl_map_make(2, sizeof(struct hl_reading)),
    };
    note_machine(&recording->features, gatherer);
    hl_warnings_merge(gatherer->warnings, &recording->warnings);
    bool done = reader.events ? read_records(&reader, error) : hl_fail_memory(error);
    free(reader.events);
    hl_map_free(&reader.places);
    hl_map_free(&reader.sums);
    hl_arena_free(&reader.arena);
    return done;
}

bool hl_counts_read_stat_record(const char *path, const char *name, struct hl_gatherer *gatherer,
                                struct hl_error *error)
{
    struct hl_recording *recording = hl_recording_open(path, error);
    if (!recording)
        return false;
    bool done = hl_recording_scan(recording, &(struct hl_scan_options){.workers = 1}, error);
    if (done && recording->totals.records[HL_RECORD_STAT] == 0)
        done = hl_fail(error, HL_ERROR_INPUT,
                       "%s is a recording of samples and holds no counts; `hwlens report` reads it",
                       name);
    done = done && read_recording(recording, gatherer, error);
    hl_recording_close(recording);
    return done;
}
