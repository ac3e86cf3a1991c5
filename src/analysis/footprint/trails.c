#include "analysis/footprint/trails.h"

#include <math.h>

#include "analysis/footprint/lines.h"

enum {
    SMALL_BLOCK = 1024,
    FAR = 256 * 1024,
    MOST_BYTES_PER_NANOSECOND = 32, /* of one core, from memory */
    FEWEST_DISTANCES = 8,
    STANDARD_DEVIATIONS = 3,
};

#define ANY_INSTRUCTION UINT64_MAX

static void add_move(struct hl_trail *trail, const struct hl_data_sample *from,
                     const struct hl_data_sample *to, unsigned line_shift)
{
    uint64_t distance = HL_MAX(from->place, to->place) - HL_MIN(from->place, to->place);
    trail->moves++;
    trail->same_offset += from->place - from->block_start == to->place - to->block_start;
    trail->far += distance > FAR;
    trail->too_fast += distance / MOST_BYTES_PER_NANOSECOND > to->time - from->time;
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

static bool extend(struct hl_trail *trail, struct hl_map *latest, uint64_t instruction,
                   const struct hl_data_sample *sample, unsigned line_shift)
{
    const struct hl_data_sample **previous =
        hl_map_insert(latest, (const uint64_t[]){instruction, sample->tid}, NULL);
    if (!trail || !previous)
        return false;
    trail->samples++;
    trail->in_small_blocks += sample->block_size > 0 && sample->block_size <= SMALL_BLOCK;
    if (*previous)
        add_move(trail, *previous, sample, line_shift);
    *previous = sample;
    return true;
}

bool hl_follow_trails(struct hl_trails *trails, struct hl_sample_span samples, unsigned line_shift)
{
    *trails = (struct hl_trails){hl_map_make(1, sizeof(struct hl_trail))};
    struct hl_map latest = hl_map_make(2, sizeof(const struct hl_data_sample *));
    bool done = true;
    for (size_t at = 0; done && at < samples.count; at++) {
        const struct hl_data_sample *sample = samples.items[at];
        uint64_t instruction = sample->instruction;
        done = extend(hl_map_insert(&trails->by_instruction, &instruction, NULL), &latest,
                      instruction, sample, line_shift) &&
               extend(&trails->whole, &latest, ANY_INSTRUCTION, sample, line_shift);
    }
    hl_map_free(&latest);
    return done;
}

bool hl_trail_advances(const struct hl_trail *trail, double share)
{
    double one_way = (double)HL_MAX(trail->rises, trail->falls);
    double moves = (double)(trail->rises + trail->falls);
    return moves > 0 && one_way >= share * moves &&
           one_way - moves / 2 >= STANDARD_DEVIATIONS * sqrt(moves) / 2;
}

uint64_t hl_trail_period(const struct hl_trail *trail)
{
    if (trail->rises + trail->falls < FEWEST_DISTANCES)
        return 0;
    /* A counter with a fixed period samples a sweep at even distances: a multiple of its step. */
    bool is_even = 2 * trail->repeated > trail->moves && hl_trail_advances(trail, 0.9);
    return is_even ? trail->divisor & -trail->divisor : trail->divisor;
}
