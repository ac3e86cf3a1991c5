/* How the sampled address changes from each sample to the next one of the same thread. */
#pragma once

#include "analysis/footprint/sample.h"
#include "base/map.h"

/* The members after `moves` count some of those. */
struct hl_trail {
    uint64_t samples, in_small_blocks;
    uint64_t moves;
    uint64_t rises, falls; /* to another line */
    uint64_t same_offset;  /* in its block, or the same address outside any */
    uint64_t far;          /* further than a loop that calls a function for each element gets */
    uint64_t too_fast;     /* further than any sweep gets in that time */
    uint64_t simultaneous; /* between samples of one time, whose order is not known */
    uint64_t repeated;     /* by exactly the divisor of those before */
    uint64_t divisor;      /* of all distances */
    double lines_ahead;    /* the sum of the rising distances */
    double lines_back;
    double lines_from_start; /* the sum of the distances from the thread's first sample */
};

struct hl_trails {
    struct hl_map by_instruction; /* of struct hl_trail */
    struct hl_trail whole;        /* whatever the instruction */
};

/* Of samples of one row. False when memory runs out. Free `by_instruction` either way. */
bool hl_follow_trails(struct hl_trails *trails, struct hl_sample_span samples, unsigned line_shift);

static inline const struct hl_trail *hl_trail_of(const struct hl_trails *trails,
                                                 const struct hl_data_sample *sample)
{
    return hl_map_find(&trails->by_instruction, &(uint64_t){sample->instruction});
}

/* Whether the samples lack times of their own, so that their moves tell nothing. */
static inline bool hl_trail_is_unordered(const struct hl_trail *trail)
{
    return 2 * trail->simultaneous > trail->moves;
}

/* Whether at least `share` of the moves go one way, and chance is no explanation. */
bool hl_trail_advances(const struct hl_trail *trail, double share);

/* Whether it wanders through the data, in moves that are short beside the way that it has come. */
bool hl_trail_drifts(const struct hl_trail *trail);

/* What the addresses are multiples of, from any one of them; 0 when they are too few to tell. */
uint64_t hl_trail_period(const struct hl_trail *trail);
