/*
 * Builds the steps that give a value as it was before the last instructions ran, from the registers
 * as they are afterwards. What was overwritten is taken from a copy, or computed again.
 */
#pragma once

#include "record/timer/paths.h"
#include "record/timer/recipe.h"

enum { HL_REWIND_MOST_INSTRUCTIONS = 28, HL_NO_RECIPE_STEP = -1 };

struct hl_rewind {
    const struct hl_architecture *architecture;
    /* Instructions that can only have run in this order, up to the sample. */
    struct hl_instruction block[HL_REWIND_MOST_INSTRUCTIONS];
    size_t count;
    size_t access; /* the one that is asked about: where the path begins */
    uint64_t sampled_address;
    bool may_read_stack, may_reread;

    struct hl_recipe_step steps[HL_RECIPE_MOST_STEPS];
    size_t step_count;
    bool recomputed;

    /* Private: these keep the search from running in circles, or for long. */
    hl_register_set sought[HL_REWIND_MOST_INSTRUCTIONS];
    unsigned effort;
    bool runs_ahead;
};

void hl_rewind_begin(struct hl_rewind *rewind, const struct hl_function *function,
                     const struct hl_path *path, uint64_t sampled_address);

/* Each appends steps and returns the number of the last, or HL_NO_RECIPE_STEP, which they also pass
 * on. */
int hl_rewind_constant(struct hl_rewind *rewind, uint64_t value);
int hl_rewind_sampled(struct hl_rewind *rewind, unsigned number);
int hl_rewind_operate(struct hl_rewind *rewind, enum hl_code_operation operation, int left,
                      int right);

/* Starts the steps afresh with the address that `memory` had when the access ran. */
bool hl_rewind_address(struct hl_rewind *rewind, const struct hl_memory_operand *memory);

/*
 * Likewise for a load, with the memory that its registers came from read again. Since that may have
 * changed, the address counts only if it still holds what was loaded.
 */
bool hl_rewind_reread_address(struct hl_rewind *rewind);

/* For a block that is yet to run from the sample on: the address that `memory` will have after it.
 */
bool hl_rewind_next_address(struct hl_rewind *rewind, const struct hl_memory_operand *memory);
