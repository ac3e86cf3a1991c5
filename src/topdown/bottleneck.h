/*
 * Finds the bottleneck: from the top, it follows the largest loss for as long as that stands out,
 * and stops where a node without a value could be larger.
 */
#pragma once

#include "base/buffer.h"
#include "topdown/tree.h"

/* A smaller share, in percent, is not worth a look unless it lies on the path. */
#define HL_NOTABLE_SHARE 10

struct hl_bottleneck {
    const struct hl_topdown_node *root; /* NULL when no top-down level was counted */
    const struct hl_topdown_node *node; /* NULL when there is none, or none can be named */
    bool is_undecided;                  /* among the children of `node`, or else of `root` */
    bool is_partial;                    /* a branch that was not counted could hold a larger loss */
};

/* That of the kind of core that did the most. */
struct hl_bottleneck hl_find_bottleneck(const struct hl_topdown_tree *tree);
struct hl_bottleneck hl_find_bottleneck_below(const struct hl_topdown_node *root);

/* Fills `path` from the top, and returns its length. */
size_t hl_bottleneck_path(const struct hl_bottleneck *bottleneck,
                          const struct hl_topdown_node *path[HL_MAX_TOPDOWN_LEVEL]);

/* Whether counting the children of its node would say more. */
bool hl_bottleneck_goes_deeper(const struct hl_bottleneck *bottleneck);
