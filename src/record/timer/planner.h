/* Finds the best recipe for one instruction's access: its address, or failing that its object. */
#pragma once

#include "record/timer/rewind.h"

/* Each is false when memory runs out. */

/* For an access that was the last to change a register before the sample. */
bool hl_plan_finished(const struct hl_function *function, struct hl_rewind *rewind,
                      struct hl_arena *arena, struct hl_recipe *recipe);

/* For one that quick instructions followed. */
bool hl_plan_skidded(const struct hl_function *function, struct hl_rewind *rewind,
                     struct hl_arena *arena, struct hl_recipe *recipe);

/* For an access of the sampled instruction itself, which has not finished. */
bool hl_plan_pending(const struct hl_function *function, const struct hl_instruction *instruction,
                     const struct hl_memory_access *access, struct hl_arena *arena,
                     struct hl_recipe *recipe);

/* The same where the core stops on a stalled access, which may begin an update. */
bool hl_plan_stalled(const struct hl_function *function, const struct hl_instruction *instruction,
                     struct hl_arena *arena, struct hl_recipe *recipe);
