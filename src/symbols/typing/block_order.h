/*
 * The order of a function's blocks: reverse postorder, dominators and post-dominators. Code that
 * the entry does not reach, such as a landing pad, forms regions of its own, and the edges that
 * lead from there into other regions are left out.
 */
#pragma once

#include "code/graph.h"

/* A block's subtree, as an interval of preorder numbers; empty outside the tree. */
struct hl_subtree {
    uint32_t start, end;
};

struct hl_block_order {
    uint32_t *blocks;   /* in reverse postorder, region by region, the entry first */
    uint32_t *rank;     /* of each block, in `blocks` */
    uint32_t *root;     /* of each block's region */
    uint32_t *block_of; /* each instruction */
    struct hl_subtree *dominated, *post_dominated;
};

bool hl_block_order_build(struct hl_block_order *order, const struct hl_flow_graph *graph,
                          uint32_t entry, struct hl_arena *arena);

static inline bool hl_subtree_holds(const struct hl_subtree *trees, uint32_t outer, uint32_t inner)
{
    return trees[inner].start < trees[inner].end && trees[outer].start <= trees[inner].start &&
           trees[inner].start < trees[outer].end;
}

/* Whether every path to instruction `later` has passed `earlier`, or they are the same. */
static inline bool hl_always_precedes(const struct hl_block_order *order, uint32_t earlier,
                                      uint32_t later)
{
    uint32_t first = order->block_of[earlier], second = order->block_of[later];
    return first == second ? earlier <= later : hl_subtree_holds(order->dominated, first, second);
}

/* Whether every path from instruction `earlier` to a return passes `later`. */
static inline bool hl_always_follows(const struct hl_block_order *order, uint32_t later,
                                     uint32_t earlier)
{
    uint32_t first = order->block_of[earlier], second = order->block_of[later];
    return first == second ? earlier <= later
                           : hl_subtree_holds(order->post_dominated, second, first);
}
