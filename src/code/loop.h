/* The shortest way from an instruction back to itself: one turn of its innermost loop. */
#pragma once

#include "code/function.h"

/* In the order in which they run, from the given one on. Free it with hl_array_free. */
struct hl_loop HL_ARRAY_OF(struct hl_instruction);

/*
 * A call of the function itself counts as a jump. The branch at `exit`, unless that is 0, is never
 * taken, which gives a turn of the loop around. False without a loop nearby, or without memory.
 */
bool hl_find_loop(const struct hl_function *function, uint64_t address, uint64_t exit,
                  struct hl_loop *loop);
