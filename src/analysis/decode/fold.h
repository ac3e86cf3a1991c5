/*
 * Most samples repeat an earlier one in their event, process, instruction and data-source word.
 * For a scan that reads nothing else, a cache adds such samples up, and only what it evicts goes on
 * to be resolved: as one access with many `samples`. Its address and latency are 1 if they had any.
 */
#pragma once

#include "analysis/decode/run.h"

struct hl_folder {
    struct hl_folded *slots; /* NULL when nothing is folded */
    unsigned bits;
    uint64_t taken, evicted;
    size_t drained;
};

/* False when memory runs out. */
bool hl_folder_init(struct hl_folder *folder, uint64_t samples);
void hl_folder_free(struct hl_folder *folder);

/* False once so few samples repeat that folding costs more than it saves. */
bool hl_folder_pays(const struct hl_folder *folder);

/*
 * Takes samples from the start of a run while they lie in the moment, and returns how many. At most
 * as many accesses are evicted, and counted in `*count`.
 */
size_t hl_fold_run(struct hl_folder *folder, const struct hl_sample_run *run,
                   struct hl_moment_span now, struct hl_access *evicted, size_t *count);

/* Evicts what is left, a batch at a time. Returns 0 at the end. */
size_t hl_folder_drain(struct hl_folder *folder, const struct hl_decode_plan *plans,
                       struct hl_access *evicted);
