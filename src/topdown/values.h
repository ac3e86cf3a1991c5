/*
 * Puts results into a tree. The results of several places (intervals, CPUs or runs) give a mean
 * that is weighted by the cycles of each, so that idle ones count for little.
 */
#pragma once

#include "metric/result.h"
#include "topdown/tree.h"

/* False when memory runs out. */
bool hl_topdown_add(struct hl_topdown_tree *tree, const struct hl_results *results);
void hl_topdown_clear(struct hl_topdown_tree *tree);

/* Whether a level below it was counted. */
bool hl_topdown_has_values(const struct hl_topdown_node *node);

static inline bool hl_node_lacks_value(const struct hl_topdown_node *node)
{
    return node->now.state == HL_NODE_UNAVAILABLE || node->now.state == HL_NODE_INVALID;
}

static inline size_t hl_count_children(const struct hl_topdown_node *node, enum hl_node_state least)
{
    size_t count = 0;
    HL_FOR_EACH_SUBNODE (child, node)
        count += child->now.state >= least;
    return count;
}
