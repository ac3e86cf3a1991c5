#include "analysis/footprint/contention.h"

#include "base/map.h"

enum { FEWEST_HANDOVERS = 8, MOST_SAMPLES_PER_HANDOVER = 8 };

struct line {
    const struct hl_data_sample *latest;
    uint32_t samples, stores, handovers;
};

bool hl_mark_contended(struct hl_data_sample *samples, size_t count, unsigned line_shift)
{
    struct hl_map lines = hl_map_make(1, sizeof(struct line));
    bool done = true;
    for (const struct hl_data_sample *sample = samples; done && sample < samples + count;
         sample++) {
        struct line *line = hl_map_insert(&lines, &(uint64_t){sample->place >> line_shift}, NULL);
        done = line != NULL;
        if (!done || sample->is_object_only)
            continue;
        line->handovers +=
            line->latest && line->latest->tid != sample->tid && line->latest->cpu != sample->cpu;
        line->stores += sample->is_store;
        line->samples++;
        line->latest = sample;
    }
    for (struct hl_data_sample *sample = samples; done && sample < samples + count; sample++) {
        const struct line *line = hl_map_find(&lines, &(uint64_t){sample->place >> line_shift});
        sample->is_contended = line->stores > 0 && line->handovers >= FEWEST_HANDOVERS &&
                               line->handovers * MOST_SAMPLES_PER_HANDOVER >= line->samples;
    }
    hl_map_free(&lines);
    return done;
}
