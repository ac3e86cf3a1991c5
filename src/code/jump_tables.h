/* Finds where a function's indirect jumps lead, from the tables that they read. */
#pragma once

#include "base/array.h"
#include "code/code.h"

/* By the numbers of instructions. */
struct hl_edge {
    uint32_t from, to;
};

struct hl_edge_list HL_ARRAY_OF(struct hl_edge);

/*
 * A jump that may use any of several tables gets them all. Stops once there are more than
 * `most_edges`. False when memory runs out.
 */
bool hl_add_table_edges(const struct hl_instruction *instructions, size_t count,
                        const struct hl_code *code, size_t most_edges, struct hl_edge_list *edges);
