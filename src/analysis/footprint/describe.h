/* Sums up a row's working sets, once they have competed for the caches. */
#pragma once

#include "analysis/footprint/working_set.h"

struct hl_measured_row {
    struct hl_sample_span samples;
    const struct hl_working_set *sets; /* of all rows */
    size_t first_set, end_set;         /* its own: the densest first, and sweeps after the others */
    uint64_t most_bytes;               /* 0 when not known */
    const struct hl_cache_sizes *caches;
};

/* Data no larger than this is in the nearest cache whenever it matters. */
static inline bool hl_is_tiny(uint64_t most_bytes)
{
    return most_bytes > 0 && most_bytes <= 4096;
}

struct hl_footprint hl_describe_row(const struct hl_measured_row *row);
