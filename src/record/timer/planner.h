/* Finds the best recipe for one instruction's access: its address, or failing that its object. */
#pragma once

#include "code/function.h"
#include "record/timer/recipe.h"

/* For an instruction that was the last to change a register before the sample. */
bool hl_plan_finished(const struct hl_function *function, const struct hl_instruction *instruction,
                      uint64_t sampled_address, struct hl_arena *arena, struct hl_recipe *recipe);

/*
 * For a last instruction without an access. A wide core retires the quick instructions behind a
 * stalled access together with it, so this looks a little further back. Leaves the recipe as it is
 * when there is no access with a known address.
 */
bool hl_plan_skidded(const struct hl_function *function, const struct hl_instruction *last,
                     uint64_t sampled_address, struct hl_arena *arena, struct hl_recipe *recipe);

/* For one operand of a repeated string instruction, which is sampled while it runs. */
bool hl_plan_running(const struct hl_memory_access *access, struct hl_arena *arena,
                     struct hl_recipe *recipe);
