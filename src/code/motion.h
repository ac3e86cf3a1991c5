/* How the address of an access moves from one turn of its loop to the next, by the code alone. */
#pragma once

#include "code/function.h"

enum hl_motion_kind {
    HL_MOTION_UNKNOWN, /* no code, or no loop in the function */
    HL_MOTION_FIXED,
    HL_MOTION_STEPS,         /* by a constant: see `gap` */
    HL_MOTION_STEPS_UNKNOWN, /* by the same amount each turn, which the code does not tell */
    HL_MOTION_SCATTERS,      /* computed from loaded values, a hash or a call */
    HL_MOTION_CHASES,        /* its pointer was loaded through the previous turn's */
};

struct hl_motion {
    enum hl_motion_kind kind;
    uint64_t gap;   /* the longest run of bytes that the loop steps over without touching it */
    bool has_index; /* the instruction adds an index register */
    bool is_column; /* it may skip lines, and each run of the loop starts a little further on */
};

/* `function` may be NULL. */
struct hl_motion hl_motion_of(const struct hl_function *function, uint64_t address);
