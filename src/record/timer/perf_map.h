/* The functions that a JIT compiler lists in /tmp/perf-PID.map, read as the file grows. */
#pragma once

#include "code/boundaries.h"

enum { HL_MOST_JIT_FUNCTIONS = 1 << 18, HL_PERF_MAP_TAIL = 64 };

/* Zeroed is empty. */
struct hl_perf_map {
    struct hl_boundaries functions; /* in the file's order; the newest, if there are too many */
    uint64_t offset;                /* of the first line that was not read */
    char tail[HL_PERF_MAP_TAIL];    /* the bytes before that, which show a rewritten file */
};

/* Whether there was anything new. */
bool hl_perf_map_update(struct hl_perf_map *map, const char *path);

/* The latest function that holds an address, or NULL. */
const struct hl_code_range *hl_perf_map_find(const struct hl_perf_map *map, uint64_t address);
