#include "analysis/results/census.h"

#include <stdatomic.h>

#include "base/workers.h"
#include "perfdata/chunk.h"

struct job {
    const struct hl_recording *recording;
    atomic_size_t next_chunk;
    struct hl_census *tallies; /* by worker */
};

static void tally_chunk(struct hl_census *shared, const struct hl_chunk *chunk,
                        const struct hl_recorded_events *events)
{
    struct hl_census tally = *shared;
    struct hl_chunk_walk walk = hl_chunk_walk(chunk);
    struct hl_record record;
    struct hl_sample sample;
    while (hl_chunk_next_sample(&walk, &record)) {
        uint32_t event = hl_event_of_sample(events, &record);
        if (event == HL_NO_EVENT) {
            tally.without_event++;
            continue;
        }
        tally.samples[event]++;
        if (!hl_sample_decode(&events->items[event].layout, &record, HL_SAMPLE_TIME, &sample)) {
            tally.malformed++;
        } else if (sample.time != HL_NO_TIME && sample.time != 0) {
            tally.first_time = HL_MIN(tally.first_time, sample.time);
            tally.last_time = HL_MAX(tally.last_time, sample.time);
        }
    }
    *shared = tally;
}

static bool tally_chunks(void *context, unsigned worker, struct hl_error *error)
{
    struct job *census = context;
    const struct hl_recording *recording = census->recording;
    struct hl_chunk chunk = {0};
    bool succeeded = true;
    for (size_t number; succeeded && (number = census->next_chunk++) < recording->chunks.count;) {
        succeeded = hl_chunk_fetch(&chunk, recording, number, error);
        tally_chunk(&census->tallies[worker], &chunk, &recording->events);
    }
    hl_chunk_free(&chunk);
    return succeeded;
}

const struct hl_census *hl_take_census(const struct hl_recording *recording, unsigned workers,
                                       struct hl_arena *arena, struct hl_error *error)
{
    /* The spare counters keep two workers off one cache line. */
    enum { MOST_WORKERS = 8, SPARE = 16 };
    workers = workers ? workers : hl_workers_available();
    workers = (unsigned)HL_MIN(HL_MIN(workers, MOST_WORKERS), 1 + recording->chunks.count / 4);
    size_t stride = recording->events.count + SPARE;
    struct job census = {recording, 0, hl_arena_alloc(arena, workers, sizeof(struct hl_census))};
    uint64_t *counters = hl_arena_alloc(arena, workers * stride, sizeof(*counters));
    if (!census.tallies || !counters) {
        hl_error_set_memory(error);
        return NULL;
    }
    for (unsigned worker = 0; worker < workers; worker++)
        census.tallies[worker] =
            (struct hl_census){.samples = counters + worker * stride, .first_time = UINT64_MAX};
    if (!hl_workers_run(workers, tally_chunks, &census, error))
        return NULL;

    struct hl_census *total = census.tallies;
    for (const struct hl_census *part = total + 1; part < total + workers; part++) {
        for (size_t event = 0; event < recording->events.count; event++)
            total->samples[event] += part->samples[event];
        total->without_event += part->without_event;
        total->malformed += part->malformed;
        total->first_time = HL_MIN(total->first_time, part->first_time);
        total->last_time = HL_MAX(total->last_time, part->last_time);
    }
    return total;
}
