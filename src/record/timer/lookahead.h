/* What the instructions after a load reveal about it. */
#pragma once

#include "code/function.h"

/*
 * Whether the load follows a link from one node to the next, in a loop that comes back to it with
 * the pointer that it loaded. Only then is that pointer of the same kind as the one it replaced.
 */
bool hl_is_pointer_chase(const struct hl_function *function, const struct hl_instruction *load);

/*
 * For a load from an array in a simple loop: the instructions from `address` up to its next turn.
 * `*count` is the room in `path`, and then their number.
 */
bool hl_find_next_turn(const struct hl_function *function, const struct hl_instruction *load,
                       uint64_t address, struct hl_instruction *path, size_t *count);
