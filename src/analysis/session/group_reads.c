#include "analysis/session/group_reads.h"

#include "perfdata/chunk.h"

#define COUNTER_FIELDS (HL_SAMPLE_TID | HL_SAMPLE_ID | HL_SAMPLE_CPU | HL_SAMPLE_READ)

struct last_value {
    uint64_t value;
    size_t chunks_seen; /* one more than the chunk that it was last met in */
};

/* Each thread that inherits an event counts for itself, under the same ID. */
static void identify_counter(const struct hl_recorded_events *events, uint32_t event,
                             const struct hl_sample *sample, size_t member, uint64_t counter[2])
{
    uint64_t thread = events->items[event].attr.inherit ? sample->tid : HL_NO_TASK;
    bool has_id = sample->reads.format & HL_READ_ID;
    counter[0] =
        has_id ? hl_sample_read_at(&sample->reads, member).id : (uint64_t)sample->cpu << 32 | event;
    counter[1] = has_id ? thread : (uint64_t)(member + 1) << 32 | thread;
}

static bool note_chunk(struct hl_group_reads *reads, const struct hl_recorded_events *events,
                       const struct hl_chunk *chunk, size_t number, struct hl_map *last_values)
{
    struct hl_record record;
    struct hl_sample sample;
    for (struct hl_chunk_walk walk = hl_chunk_walk(chunk); hl_chunk_next_sample(&walk, &record);) {
        uint32_t event = hl_event_of_sample(events, &record);
        if (event == HL_NO_EVENT || !(events->items[event].layout.fields & HL_SAMPLE_READ) ||
            !hl_sample_decode(&events->items[event].layout, &record, COUNTER_FIELDS, &sample))
            continue;
        for (size_t member = 0; member < sample.reads.count; member++) {
            struct hl_counter_start start;
            identify_counter(events, event, &sample, member, start.counter);
            struct last_value *last = hl_map_insert(last_values, start.counter, NULL);
            if (!last)
                return false;
            start.value = last->value;
            if (last->chunks_seen <= number && !hl_array_push(&reads->starts, start))
                return false;
            *last = (struct last_value){hl_sample_read_at(&sample.reads, member).value, number + 1};
        }
    }
    reads->first_start[number + 1] = reads->starts.count;
    return true;
}

static bool has_reads(const struct hl_recorded_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].layout.fields & HL_SAMPLE_READ)
            return true;
    }
    return false;
}

bool hl_group_reads_prepare(struct hl_group_reads *reads, const struct hl_recording *recording,
                            struct hl_error *error)
{
    if (!has_reads(&recording->events))
        return true;
    reads->first_start = calloc(recording->chunks.count + 1, sizeof(*reads->first_start));
    if (!reads->first_start)
        return hl_fail_memory(error);

    struct hl_map last_values = hl_map_make(2, sizeof(struct last_value));
    struct hl_chunk chunk = {0};
    bool done = true;
    for (size_t i = 0; done && i < recording->chunks.count; i++)
        done = hl_chunk_fetch(&chunk, recording, i, error) &&
               (note_chunk(reads, &recording->events, &chunk, i, &last_values) ||
                hl_fail_memory(error));
    hl_chunk_free(&chunk);
    hl_map_free(&last_values);
    return done;
}

void hl_group_reads_free(struct hl_group_reads *reads)
{
    hl_array_free(&reads->starts);
    free(reads->first_start);
}

struct hl_map hl_counter_values_make(void)
{
    return hl_map_make(2, sizeof(uint64_t));
}

bool hl_counter_values_seek(struct hl_map *values, const struct hl_group_reads *reads, size_t chunk,
                            struct hl_error *error)
{
    if (!reads->first_start)
        return true;
    hl_map_clear(values);
    for (size_t i = reads->first_start[chunk]; i < reads->first_start[chunk + 1]; i++) {
        uint64_t *value = hl_map_insert(values, reads->starts.items[i].counter, NULL);
        if (!value)
            return hl_fail_memory(error);
        *value = reads->starts.items[i].value;
    }
    return true;
}

struct hl_counter_step hl_counter_values_step(struct hl_map *values,
                                              const struct hl_recorded_events *events,
                                              uint32_t event, const struct hl_sample *sample,
                                              size_t member)
{
    uint64_t counter[2];
    identify_counter(events, event, sample, member, counter);
    struct hl_sample_read read = hl_sample_read_at(&sample->reads, member);
    uint64_t *last = hl_map_find(values, counter);
    if (!last) /* the file changed under us */
        return (struct hl_counter_step){HL_NO_EVENT, 0};

    /* A value that fell was reset, or belongs to a new thread with an old ID. */
    struct hl_counter_step step = {member == 0 ? event : HL_NO_EVENT,
                                   read.value >= *last ? read.value - *last : read.value};
    *last = read.value;
    if (sample->reads.format & HL_READ_ID && events->count > 1)
        step.event = hl_events_find_id(events, read.id);
    return step;
}
