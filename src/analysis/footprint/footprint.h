/* How much of some data is in use, which cache that fits, and how it is walked: all estimates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum hl_fit { HL_FIT_UNKNOWN, HL_FITS_L1, HL_FITS_L2, HL_FITS_L3, HL_FITS_MEMORY, HL_FIT_COUNT };

enum hl_pattern {
    HL_PATTERN_UNKNOWN,
    HL_PATTERN_ONE_LINE,
    HL_PATTERN_SEQUENTIAL,
    HL_PATTERN_STRIDED,
    HL_PATTERN_RANDOM,
    HL_PATTERN_POINTER_CHASE,
    HL_PATTERN_COUNT,
};

/* Where the time of samples with a data address probably went. */
enum hl_data_cost {
    HL_DATA_COST_UNKNOWN,
    HL_DATA_COST_NEAR_CACHE,
    HL_DATA_COST_LAST_CACHE,
    HL_DATA_COST_MEMORY,
    HL_DATA_COST_CONTENDED, /* lines that threads on different CPUs take from each other */
    HL_DATA_COST_COUNT,
};

/* Of the costliest phase. Numbers are 0 when they are not known. */
struct hl_footprint {
    uint64_t bytes; /* of the cache lines in use */
    enum hl_fit fits;
    enum hl_pattern pattern;
    uint64_t pages; /* in use; base pages unless they are known to be huge */
    bool knows_page_size, has_huge_pages;
    const char *note; /* why something is not known, or is not what it seems; or NULL */

    uint64_t samples;                  /* that the estimate had */
    double shares[HL_DATA_COST_COUNT]; /* of those, in all phases; from 0 to 1 */
};

/* The words of the output. Both are NULL for unknown. */
const char *hl_fit_name(enum hl_fit fit);
const char *hl_pattern_name(enum hl_pattern pattern);

static inline bool hl_pattern_is_sweep(enum hl_pattern pattern)
{
    return pattern == HL_PATTERN_SEQUENTIAL || pattern == HL_PATTERN_STRIDED;
}
