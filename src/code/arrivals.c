#include "code/arrivals.h"

enum { LONGEST_PADDING = 16 };

static void add(struct hl_arrivals *arrivals, size_t most, struct hl_arrival way)
{
    if (arrivals->count < most)
        arrivals->ways[arrivals->count++] = way;
    else
        arrivals->has_others = true;
}

/* Padding after a jump never runs. */
static bool can_be_reached(const struct hl_function *function, struct hl_instruction padding)
{
    for (unsigned i = 0; i < LONGEST_PADDING && padding.operation == HL_CODE_NOTHING; i++) {
        if (hl_function_is_target(function, padding.address) ||
            !hl_function_decode_before(function, padding.address, &padding))
            return true;
    }
    return hl_flow_falls_through(padding.outline.flow);
}

static void add_fall_through(const struct hl_function *function, uint64_t address,
                             struct hl_arrivals *arrivals)
{
    struct hl_instruction previous;
    struct hl_arrival way = {HL_ARRIVES_BY_CALL, 0, HL_UNCONDITIONAL};
    if (hl_function_decode_before(function, address, &previous)) {
        if (!can_be_reached(function, previous))
            return;
        enum hl_flow flow = previous.outline.flow;
        way.kind = flow == HL_FLOW_BRANCH ? HL_ARRIVES_BY_BRANCH
                   : flow == HL_FLOW_CALL ? HL_ARRIVES_BY_RETURN
                                          : HL_ARRIVES_IN_SEQUENCE;
        way.source = previous.address;
        if (previous.outline.condition < HL_UNCONDITIONAL)
            way.condition = previous.outline.condition ^ 1;
    }
    add(arrivals, HL_MOST_ARRIVALS, way);
}

static void add_jumps(const struct hl_function *function, uint64_t address, bool backwards,
                      struct hl_arrivals *arrivals)
{
    size_t count;
    const struct hl_jump *jumps = hl_function_jumps_to(function, address, &count);
    for (size_t i = 0; i < count; i++) {
        /* Room is kept for the way from the instruction before. */
        if ((jumps[i].source >= address) == backwards)
            add(arrivals, HL_MOST_ARRIVALS - backwards,
                (struct hl_arrival){HL_ARRIVES_BY_BRANCH, jumps[i].source,
                                    HL_MIN(jumps[i].condition, HL_UNCONDITIONAL)});
    }
}

void hl_find_arrivals(const struct hl_function *function, uint64_t address,
                      struct hl_arrivals *arrivals)
{
    *arrivals = (struct hl_arrivals){.has_others = hl_function_is_in_table(function, address)};
    add_jumps(function, address, true, arrivals);
    add_fall_through(function, address, arrivals);
    add_jumps(function, address, false, arrivals);
}
