/*
 * Where an address came from. This goes backwards through the instructions that made it, for as
 * long as only one can have, and notes each variable that held a part of the way.
 */
#pragma once

#include "symbols/allocation/body.h"
#include "symbols/allocation/path.h"

/*
 * Each appends the paths to the place that `steps` lead to from an address: the one that a memory
 * operand of the instruction has, or that a local pointer has just before it. The nearest come
 * first.
 */
void hl_origins_of_operand(struct hl_body *body, const struct hl_instruction *instruction,
                           const struct hl_memory_operand *operand, struct hl_steps steps,
                           struct hl_paths *paths);
void hl_origins_of_local(struct hl_body *body, const struct hl_instruction *instruction,
                         const struct hl_location *local, struct hl_steps steps,
                         struct hl_paths *paths);
