/* Evenly used lines of one row, and how much room they take in the caches at any one time. */
#pragma once

#include "analysis/footprint/trails.h"

/* The last level serves all threads on its CPUs. The levels before it serve one at a time. */
enum hl_cache_scope { HL_NEAR_CACHES, HL_LAST_CACHE, HL_SCOPE_COUNT };

struct hl_working_set {
    uint32_t row;
    bool is_sweep;
    uint64_t samples, weight;
    double bytes;                  /* over all threads */
    double pages, huge_pages;      /* that it takes of either kind */
    double own[HL_SCOPE_COUNT];    /* bytes in one cache of that scope */
    double crowding;               /* what it counts for when its stride leaves sets unused; >= 1 */
    double demand[HL_SCOPE_COUNT]; /* with what others bring in before its lines are used again */
};

/* Sweeps are sampled most where a page starts, so they are measured in pages: this many bytes. */
unsigned hl_region_shift(struct hl_sample_span samples, bool is_sweep,
                         const struct hl_cache_sizes *caches);

/* Sets the sizes. `room` holds two words for each sample. False when memory runs out. */
bool hl_measure_working_set(struct hl_working_set *set, struct hl_sample_span samples,
                            const struct hl_cache_sizes *caches, uint64_t *room);
