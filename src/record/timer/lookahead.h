/* What the instructions after a load reveal about it. */
#pragma once

#include "code/function.h"

/*
 * Whether the load follows a link from one node to the next, in a loop that comes back to it with
 * the pointer that it loaded. Only then is that pointer of the same kind as the one it replaced.
 */
bool hl_is_pointer_chase(const struct hl_function *function, const struct hl_instruction *load);

/* Whether a short loop uses what was loaded, unchanged, as the same load's next index. */
bool hl_is_index_chase(const struct hl_function *function, const struct hl_instruction *load);
