/* The functions that a JIT compiler lists in /tmp/perf-PID.map, read as the file grows. */
#pragma once

#include "code/boundaries.h"
#include "record/live/jit_map.h"

enum { HL_MOST_JIT_FUNCTIONS = 1 << 18 };

/* Zeroed is empty. */
struct hl_perf_map {
    struct hl_boundaries functions; /* in the file's order; the newest, if there are too many */
    struct hl_live_jit_map file;
    struct hl_buffer text; /* a line that has no end yet */
};

void hl_perf_map_update(struct hl_perf_map *map, uint32_t pid);

/* The latest function that holds an address, or NULL. */
const struct hl_code_range *hl_perf_map_find(const struct hl_perf_map *map, uint64_t address);

void hl_perf_map_free(struct hl_perf_map *map);
