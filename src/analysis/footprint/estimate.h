/*
 * From one event's samples to the footprint of each row of data:
 *
 * 1. Each sample gets its instruction's pattern.
 * 2. A row's sweeps and its other accesses are each split into working sets of even use.
 * 3. All working sets compete for the caches, which gives each its level.
 * 4. A row is described by its hottest sets, up to the one that takes it past half of its cost.
 */
#pragma once

#include "analysis/footprint/sample.h"

struct hl_estimate_input {
    struct hl_data_sample *samples; /* in order of time */
    size_t count;
    const struct hl_motion *motions; /* for each instruction */
    const uint64_t *most_bytes;      /* for each row: all the lines that it has, or 0 */
    size_t row_count;
    struct hl_cache_sizes caches;
    double sample_time; /* in nanoseconds, that each stands for; 0 unless they are a timer's */
};

/* Fills in one footprint for each row. False when memory runs out. */
bool hl_estimate_footprints(const struct hl_estimate_input *input, struct hl_footprint *rows);
