/* The ways by which control can arrive at an instruction. */
#pragma once

#include "code/function.h"

enum { HL_MOST_ARRIVALS = 16 };

struct hl_arrival {
    enum {
        HL_ARRIVES_IN_SEQUENCE, /* from an instruction that is no jump, branch or call */
        HL_ARRIVES_BY_BRANCH,   /* taken or not, or by a jump */
        HL_ARRIVES_BY_RETURN,   /* from the call at `source` */
        HL_ARRIVES_BY_CALL,     /* at the function's entry; without a source */
    } kind;
    uint64_t source;   /* the instruction that ran last, which may lie in a cold part */
    uint8_t condition; /* enum hl_condition: what held of the flags; HL_UNCONDITIONAL if none is
                          known */
};

/* Jumps backwards come first, then the way from the instruction before, then jumps forwards. */
struct hl_arrivals {
    struct hl_arrival ways[HL_MOST_ARRIVALS];
    size_t count;
    bool has_others; /* through a table, or too many */
};

/* `address` must be the start of an instruction. */
void hl_find_arrivals(const struct hl_function *function, uint64_t address,
                      struct hl_arrivals *arrivals);
