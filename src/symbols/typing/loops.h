/* The natural loops of a function. */
#pragma once

#include "symbols/typing/block_order.h"

#define HL_NO_LOOP UINT32_MAX

/* For each block, the header of the innermost loop around it. NULL when memory runs out. */
uint32_t *hl_innermost_loops(const struct hl_flow_graph *graph, const struct hl_block_order *order,
                             struct hl_arena *arena);
