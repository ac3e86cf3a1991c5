#include "analysis/footprint/trails.h"

#include <math.h>

#include "analysis/footprint/lines.h"

enum {
    SMALL_BLOCK = 1024,
    FAR = 256 * 1024,
    MOST_BYTES_PER_NANOSECOND = 32, /* of one core, from memory */
    FEWEST_DISTANCES = 8,
    STANDARD_DEVIATIONS = 3,
    /* Where samples fall anywhere in a range, the ratio is at most 1.5. */
    LEAST_DRIFT_PER_MOVE = 4,
};

#define ANY_INSTRUCTION UINT64_MAX

struct ends {
    const struct hl_data_sample *first, *latest;
};

static uint64_t distance_between(const struct hl_data_sample *one,
                                 const struct hl_data_sample *other)
{
    return HL_MAX(one->place, other->place) - HL_MIN(one->place, other->place);
}

static void add_move(struct hl_trail *trail, const struct hl_data_sample *from,
                     const struct hl_data_sample *to, unsigned line_shift)
{
    uint64_t distance = distance_between(from, to);
    trail->moves++;
    trail->same_offset += from->place - from->block_start == to->place - to->block_start;
    trail->far += distance > FAR;
    trail->too_fast += distance / MOST_BYTES_PER_NANOSECOND > to->time - from->time;
    trail->simultaneous += to->time == from->time;
    trail->repeated += distance == trail->divisor;
    trail->divisor = hl_common_divisor(distance, trail->divisor);
    if (to->place >> line_shift > from->place >> line_shift) {
        trail->rises++;
        trail->lines_ahead += (double)(distance >> line_shift);
    } else if (to->place >> line_shift < from->place >> line_shift) {
        trail->falls++;
        trail->lines_back += (double)(distance >> line_shift);
    }
}

static bool extend(struct hl_trail *trail, struct hl_map *threads, uint64_t instruction,
                   const struct hl_data_sample *sample, unsigned line_shift)
{
    struct ends *ends = hl_map_insert(threads, (const uint64_t[]){instruction, sample->tid}, NULL);
    if (!trail || !ends)
        return false;
    trail->samples++;
    trail->in_small_blocks += sample->block_size > 0 && sample->block_size <= SMALL_BLOCK;
    if (ends->latest)
        add_move(trail, ends->latest, sample, line_shift);
    else
        ends->first = sample;
    ends->latest = sample;
    trail->lines_from_start += (double)(distance_between(ends->first, sample) >> line_shift);
    return true;
}

bool hl_follow_trails(struct hl_trails *trails, struct hl_sample_span samples, unsigned line_shift)
{
    *trails = (struct hl_trails){hl_map_make(1, sizeof(struct hl_trail))};
    struct hl_map threads = hl_map_make(2, sizeof(struct ends));
    bool done = true;
    for (size_t at = 0; done && at < samples.count; at++) {
        const struct hl_data_sample *sample = samples.items[at];
        uint64_t instruction = sample->instruction;
        done = extend(hl_map_insert(&trails->by_instruction, &instruction, NULL), &threads,
                      instruction, sample, line_shift) &&
               extend(&trails->whole, &threads, ANY_INSTRUCTION, sample, line_shift);
    }
    hl_map_free(&threads);
    return done;
}

bool hl_trail_advances(const struct hl_trail *trail, double share)
{
    double one_way = (double)HL_MAX(trail->rises, trail->falls);
    double moves = (double)(trail->rises + trail->falls);
    return moves > 0 && one_way >= share * moves &&
           one_way - moves / 2 >= STANDARD_DEVIATIONS * sqrt(moves) / 2;
}

bool hl_trail_drifts(const struct hl_trail *trail)
{
    return trail->rises + trail->falls >= FEWEST_DISTANCES &&
           trail->lines_from_start >
               LEAST_DRIFT_PER_MOVE * (trail->lines_ahead + trail->lines_back);
}

uint64_t hl_trail_period(const struct hl_trail *trail)
{
    if (trail->rises + trail->falls < FEWEST_DISTANCES || hl_trail_is_unordered(trail))
        return 0;
    /* A counter with a fixed period samples a sweep at even distances: a multiple of its step. */
    bool is_even = 2 * trail->repeated > trail->moves && hl_trail_advances(trail, 0.9);
    return is_even ? trail->divisor & -trail->divisor : trail->divisor;
}
