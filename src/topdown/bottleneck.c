#include "topdown/bottleneck.h"

#include <math.h>

#include "topdown/values.h"

/* Shares in percent. Those of the top level are the ones that Intel's method uses. */
enum {
    LEAST_BACK_END_SHARE = 20,
    LEAST_TOP_SHARE = 15,
    LEAST_LOWER_SHARE = 5,
    LEAST_PART_OF_PARENT = 25,
};

static bool is_useful(const struct hl_topdown_node *node)
{
    return node->cause->kind == HL_CAUSE_USEFUL;
}

static bool is_known_loss(const struct hl_topdown_node *node)
{
    return !isnan(node->now.share) && !is_useful(node);
}

/* Without a share of its own, a node has lost at least what one below it has. */
static double loss_of(const struct hl_topdown_node *node)
{
    if (is_known_loss(node))
        return node->now.share;
    double most = 0;
    if (is_useful(node) && node->level > 1)
        return most;
    HL_FOR_EACH_SUBNODE (child, node)
        most = fmax(most, loss_of(child));
    return fmin(most, node->now.share);
}

/* Of the node or the nearest above it; NaN when there is none. */
static double enclosing_loss(const struct hl_topdown_node *node)
{
    while (node && !is_known_loss(node))
        node = node->parent;
    return node ? node->now.share : NAN;
}

static double least_loss_of(const struct hl_topdown_node *node)
{
    double above = enclosing_loss(node->parent);
    if (!isnan(above))
        return fmax(LEAST_LOWER_SHARE, above * LEAST_PART_OF_PARENT / 100);
    if (node->level > 1 || !is_known_loss(node))
        return HL_NOTABLE_SHARE;
    return node->cause->kind == HL_CAUSE_BACK_END ? LEAST_BACK_END_SHARE : LEAST_TOP_SHARE;
}

static const struct hl_topdown_node *largest_loss_in(const struct hl_topdown_node *node)
{
    const struct hl_topdown_node *largest = NULL;
    HL_FOR_EACH_SUBNODE (child, node) {
        if (loss_of(child) >= least_loss_of(child) &&
            (!largest || loss_of(child) > loss_of(largest)))
            largest = child;
    }
    return largest;
}

/* What the children that have a share leave over for the others. */
static double remainder_of(const struct hl_topdown_node *node)
{
    double rest = isnan(node->now.share) ? enclosing_loss(node) : node->now.share;
    /* Without the run's CPI, shares are only of what was counted. */
    if (isnan(rest) && node->scale == HL_SCALE_CPI && node->now.state != HL_NODE_VALID)
        return INFINITY;
    rest = isnan(rest) ? 100 : rest;
    HL_FOR_EACH_SUBNODE (child, node)
        rest -= isnan(child->now.share) ? 0 : child->now.share;
    return rest;
}

/* Whether a child without a share, and in that state or a better one, could beat `largest`. */
static bool could_hide_larger_loss(const struct hl_topdown_node *node,
                                   const struct hl_topdown_node *largest, enum hl_node_state least)
{
    HL_FOR_EACH_SUBNODE (child, node) {
        if (child == largest || child->now.state < least || !isnan(child->now.share) ||
            is_useful(child))
            continue;
        double to_beat = fmax(largest ? loss_of(largest) : 0, least_loss_of(child));
        if (remainder_of(node) > to_beat ||
            (child->now.state == HL_NODE_INVALID && child->now.value > to_beat))
            return true;
    }
    return false;
}

/* One class of slots is usually what the others leave over, so they are wrong together. */
static bool has_invalid_top_level(const struct hl_topdown_node *root)
{
    return root->scale != HL_SCALE_CPI &&
           hl_count_children(root, HL_NODE_INVALID) > hl_count_children(root, HL_NODE_VALID);
}

struct hl_bottleneck hl_find_bottleneck_below(const struct hl_topdown_node *root)
{
    struct hl_bottleneck found = {.root = root, .is_undecided = has_invalid_top_level(root)};
    for (const struct hl_topdown_node *node = root; node && !found.is_undecided;) {
        if (is_known_loss(node))
            found.node = node;
        const struct hl_topdown_node *largest = largest_loss_in(node);
        /* A level that was skipped, or one counted below `largest`, shows a choice of branch. */
        bool is_chosen = hl_count_children(node, HL_NODE_UNAVAILABLE) == 0 ||
                         (largest && hl_topdown_has_values(largest));
        found.is_undecided = could_hide_larger_loss(
            node, largest, is_chosen ? HL_NODE_UNAVAILABLE : HL_NODE_UNCOUNTED);
        found.is_partial |= !found.is_undecided && largest &&
                            could_hide_larger_loss(node, largest, HL_NODE_UNCOUNTED);
        node = largest;
    }
    return found;
}

static bool has_gap(const struct hl_topdown_node *node)
{
    HL_FOR_EACH_SUBNODE (child, node) {
        if ((child->now.state != HL_NODE_UNCOUNTED && isnan(child->now.share)) || has_gap(child))
            return true;
    }
    return false;
}

struct hl_bottleneck hl_find_bottleneck(const struct hl_topdown_tree *tree)
{
    const struct hl_topdown_node *busiest = NULL;
    for (const struct hl_topdown_node *root = tree->first_root; root; root = root->next_sibling) {
        if (!hl_topdown_has_values(root))
            continue;
        if (!busiest || root->activity > busiest->activity ||
            (root->activity == busiest->activity && loss_of(busiest) == 0))
            busiest = root;
    }
    if (!busiest)
        return (struct hl_bottleneck){0};
    struct hl_bottleneck found = hl_find_bottleneck_below(busiest);
    /* Without the top level, nothing bounds the loss of a node that has no share. */
    found.is_undecided |=
        !found.node && hl_count_children(busiest, HL_NODE_VALID) == 0 && has_gap(busiest);
    return found;
}

size_t hl_bottleneck_path(const struct hl_bottleneck *bottleneck,
                          const struct hl_topdown_node *path[HL_MAX_TOPDOWN_LEVEL])
{
    for (const struct hl_topdown_node *node = bottleneck->node; node && node->parent;
         node = node->parent)
        path[node->level - 1] = node;
    return bottleneck->node ? bottleneck->node->level : 0;
}

bool hl_bottleneck_goes_deeper(const struct hl_bottleneck *bottleneck)
{
    const struct hl_topdown_node *node = bottleneck->node;
    if (!node)
        return false;
    size_t counted = hl_count_children(node, HL_NODE_UNAVAILABLE);
    return counted < hl_count_children(node, HL_NODE_UNCOUNTED) &&
           (counted == 0 || bottleneck->is_undecided);
}
