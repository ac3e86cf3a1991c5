/*
 * Runs a loop for a few turns on made-up values, to see how its addresses move. Registers and
 * memory start as noise, and branches go the loop's way. A mask or a remainder only wraps a value
 * around, so it is passed over.
 */
#pragma once

#include "code/loop.h"

enum { HL_DRY_RUN_TURNS = 10 };

/* What one instruction of the loop did. */
struct hl_dry_access {
    uint64_t addresses[HL_DRY_RUN_TURNS];
    size_t pointer_load; /* the instruction that loaded its pointer, plus one; or 0 */
    bool wraps;          /* its address went through a mask or a remainder */
    bool decides;        /* a branch, on what the loop's first instruction loaded */
};

/* `accesses` has room for each instruction. Another seed gives other noise. */
void hl_dry_run(const struct hl_architecture *architecture, const struct hl_loop *loop,
                uint64_t seed, struct hl_dry_access *accesses);
