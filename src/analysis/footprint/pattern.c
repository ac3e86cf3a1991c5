#include "analysis/footprint/pattern.h"

enum { FEWEST_OWN_MOVES = 16, FEWEST_MOVES_IN_PLACE = 4 };

static bool is_most(uint64_t part, uint64_t whole)
{
    return 2 * part > whole;
}

static bool stays_on_a_line(const struct hl_trail *trail)
{
    return trail->moves >= FEWEST_MOVES_IN_PLACE &&
           5 * (trail->rises + trail->falls) <= trail->moves;
}

static enum hl_pattern sweep_by_period(const struct hl_trail *trail, unsigned line_shift)
{
    return hl_trail_period(trail) > UINT64_C(1) << line_shift ? HL_PATTERN_STRIDED
                                                              : HL_PATTERN_SEQUENTIAL;
}

static enum hl_pattern sweep_by_code(struct hl_motion motion, const struct hl_trail *trail,
                                     unsigned line_shift)
{
    if (motion.kind == HL_MOTION_STEPS_UNKNOWN && !motion.is_column)
        return sweep_by_period(trail, line_shift);
    return motion.is_column || motion.gap >> line_shift ? HL_PATTERN_STRIDED
                                                        : HL_PATTERN_SEQUENTIAL;
}

static enum hl_pattern pattern_of_steps(struct hl_motion motion, const struct hl_trail *trail,
                                        unsigned line_shift)
{
    enum hl_pattern sweep = sweep_by_code(motion, trail, line_shift);
    if (hl_trail_advances(trail, 0.7) || hl_trail_is_unordered(trail))
        return sweep;
    /* The loop is short, as over a string or a row, and where it starts is what costs. */
    bool leaps = is_most(trail->in_small_blocks, trail->samples)
                     ? is_most(trail->far, trail->moves)
                     : sweep == HL_PATTERN_SEQUENTIAL && is_most(trail->too_fast, trail->moves);
    return leaps ? HL_PATTERN_RANDOM : sweep;
}

enum hl_pattern hl_pattern_of(struct hl_motion motion, const struct hl_trail *own,
                              const struct hl_trail *whole, unsigned line_shift)
{
    const struct hl_trail *trail = own->moves >= FEWEST_OWN_MOVES ? own : whole;
    if (stays_on_a_line(own) || stays_on_a_line(trail))
        return HL_PATTERN_ONE_LINE;
    switch (motion.kind) {
    case HL_MOTION_CHASES:
        return HL_PATTERN_POINTER_CHASE;
    case HL_MOTION_SCATTERS:
        return hl_trail_advances(trail, 0.9) ? sweep_by_period(own, line_shift) : HL_PATTERN_RANDOM;
    case HL_MOTION_STEPS:
    case HL_MOTION_STEPS_UNKNOWN:
        return pattern_of_steps(motion, trail, line_shift);
    default:
        if (hl_trail_is_unordered(trail))
            return HL_PATTERN_UNKNOWN;
        if (hl_trail_advances(trail, 0.75))
            return sweep_by_period(own, line_shift);
        return is_most(trail->far, trail->moves) || is_most(trail->too_fast, trail->moves)
                   ? HL_PATTERN_RANDOM
                   : HL_PATTERN_UNKNOWN;
    }
}

bool hl_holds_next_address(struct hl_motion motion, const struct hl_trail *own)
{
    if (!motion.has_index &&
        (motion.kind == HL_MOTION_CHASES || is_most(own->rises + own->falls, own->moves)))
        return true;
    return is_most(own->moves - own->same_offset, own->moves);
}
