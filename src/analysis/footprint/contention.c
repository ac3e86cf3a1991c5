#include "analysis/footprint/contention.h"

#include "base/map.h"

enum {
    FEWEST_HANDOVERS = 8,
    MOST_SAMPLES_PER_HANDOVER = 8,
    FEWEST_INTRUSIONS = 2,
    MOST_HANDOVERS_PER_INTRUSION = 8, /* threads that take turns overlap now and then */
    /* A thread whose samples are no further apart than this many has kept running. */
    MOST_SAMPLE_TIMES_RUNNING = 4,
};

struct line {
    const struct hl_data_sample *latest, *previous;
    uint32_t samples, stores, handovers, intrusions;
};

static bool hands_over(const struct hl_data_sample *from, const struct hl_data_sample *to)
{
    return from && from->tid != to->tid && from->cpu != to->cpu;
}

/*
 * Whether the latest sample is a store from another CPU, in the middle of one thread's use. A store
 * that waits for nothing is seldom sampled, so each stands for thousands.
 */
static bool was_intrusion(const struct line *line, const struct hl_data_sample *next,
                          double sample_time)
{
    return line->previous && line->previous->tid == next->tid && line->latest->is_store &&
           hands_over(line->previous, line->latest) && hands_over(line->latest, next) &&
           (double)(next->time - line->previous->time) < MOST_SAMPLE_TIMES_RUNNING * sample_time;
}

static bool is_contended(const struct line *line)
{
    return (line->intrusions >= FEWEST_INTRUSIONS &&
            line->intrusions * MOST_HANDOVERS_PER_INTRUSION >= line->handovers) ||
           (line->stores > 0 && line->handovers >= FEWEST_HANDOVERS &&
            line->handovers * MOST_SAMPLES_PER_HANDOVER >= line->samples);
}

bool hl_mark_contended(struct hl_data_sample *samples, size_t count, unsigned line_shift,
                       double sample_time)
{
    struct hl_map lines = hl_map_make(1, sizeof(struct line));
    bool done = true;
    for (const struct hl_data_sample *sample = samples; done && sample < samples + count;
         sample++) {
        struct line *line = hl_map_insert(&lines, &(uint64_t){sample->place >> line_shift}, NULL);
        done = line != NULL;
        if (!done || sample->is_object_only)
            continue;
        line->handovers += hands_over(line->latest, sample);
        line->intrusions += was_intrusion(line, sample, sample_time);
        line->stores += sample->is_store;
        line->samples++;
        line->previous = line->latest;
        line->latest = sample;
    }
    for (struct hl_data_sample *sample = samples; done && sample < samples + count; sample++)
        sample->is_contended =
            is_contended(hl_map_find(&lines, &(uint64_t){sample->place >> line_shift}));
    hl_map_free(&lines);
    return done;
}
