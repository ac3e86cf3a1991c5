/* Whether a load has to wait for its own previous turn, by the code of its innermost loop. */
#pragma once

#include "code/function.h"

enum hl_dependence {
    HL_DEPENDENCE_UNKNOWN, /* no code, or no loop in the function */
    HL_TURNS_CHAINED,      /* its next address is computed from the object that it loads from */
    HL_TURNS_INDEPENDENT,
    HL_TURNS_OVERLAPPED, /* also short, and free of calls and of branches on that value */
};

/* Follows general registers and stack slots. `function` may be NULL. */
enum hl_dependence hl_dependence_of(const struct hl_function *function, uint64_t address);
