#include "topdown/verdict.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "topdown/values.h"

enum { MOST_NODES_NAMED = 4, LEAST_CLASSES_OF_SLOTS = 4 };

/* Percentage points by which multiplexed shares of the slots may miss their sum. */
#define SUM_TOLERANCE 10

const char *hl_topdown_whole(const struct hl_topdown_node *root)
{
    if (root->scale == HL_SCALE_CPI)
        return root->now.state == HL_NODE_VALID ? "cycles" : "the stall cycles counted";
    return root->unit && strstr(root->unit, "cycles") ? "cycles" : "slots";
}

static void add_value(struct hl_buffer *out, const struct hl_topdown_node *node)
{
    double value = node->now.value;
    if (node->scale == HL_SCALE_CPI)
        hl_buffer_format(out, "%.2f", value);
    else
        hl_buffer_format(out, "%.1f%%", node->scale == HL_SCALE_FRACTION ? 100 * value : value);
    if (node->scale == HL_SCALE_OF_PARENT && node->parent->name)
        hl_buffer_format(out, " of %s", node->parent->name);
}

static void add_finding(struct hl_buffer *out, const struct hl_bottleneck *bottleneck)
{
    const struct hl_topdown_node *node = bottleneck->node, *described = node, *top = node;
    while (described->level > 1 && !described->cause->words)
        described = described->parent;
    while (top->level > 1)
        top = top->parent;
    bool has_top = top->now.state == HL_NODE_VALID;

    hl_buffer_add_text(out, has_top && !bottleneck->is_partial
                                ? "The bottleneck"
                                : "Of the branches counted, the bottleneck");
    if (node->pmu)
        hl_buffer_format(out, " on %s", node->pmu);
    if (described->cause->words && described->cause->kind != HL_CAUSE_USEFUL)
        hl_buffer_format(out, " is %s. %s is ", described->cause->words, node->name);
    else
        hl_buffer_format(out, " is %s, at ", node->name);
    add_value(out, node);
    bool has_cpi_share =
        node->scale == HL_SCALE_CPI && (has_top || bottleneck->root->now.state == HL_NODE_VALID);
    if (has_cpi_share)
        hl_buffer_format(out, ", or %.0f%% of %s", node->now.share,
                         hl_topdown_whole(bottleneck->root));
    if (has_top && top != node) {
        hl_buffer_format(out, ", under %s at ", top->name);
        add_value(out, top);
    }
    if (has_top && !has_cpi_share)
        hl_buffer_format(out, " of %s", hl_topdown_whole(bottleneck->root));
    hl_buffer_add_char(out, '.');
}

static void add_absence(struct hl_buffer *out, const struct hl_bottleneck *bottleneck)
{
    if (bottleneck->is_undecided) {
        hl_buffer_add_text(out, "No bottleneck can be named.");
        if (hl_count_children(bottleneck->root, HL_NODE_UNAVAILABLE) == 0)
            hl_buffer_add_text(out,
                               " The top level is not counted; `hwlens stat --topdown` counts it.");
        return;
    }
    hl_buffer_add_text(out, "No bottleneck stands out");
    if (hl_count_children(bottleneck->root, HL_NODE_VALID) == 0)
        hl_buffer_add_text(out, " in the branches counted");
    HL_FOR_EACH_SUBNODE (child, bottleneck->root) {
        if (child->cause->kind == HL_CAUSE_USEFUL && child->now.state == HL_NODE_VALID)
            hl_buffer_format(out, ": %.1f%% of slots do useful work", child->now.share);
    }
    hl_buffer_add_char(out, '.');
}

struct gaps {
    const struct hl_topdown_node *named[MOST_NODES_NAMED];
    size_t count;
};

static void find_gaps(const struct hl_topdown_node *node, const struct hl_topdown_node *searched,
                      enum hl_node_state state, struct gaps *gaps)
{
    HL_FOR_EACH_SUBNODE (child, node) {
        if (child->now.state == state && gaps->count++ < MOST_NODES_NAMED)
            gaps->named[gaps->count - 1] = child;
    }
    HL_FOR_EACH_SUBNODE (child, node) {
        if (child != searched && state != HL_NODE_UNCOUNTED)
            find_gaps(child, NULL, state, gaps);
    }
}

/* The nearest to `last` come first. Uncounted nodes matter only beside counted ones on its path. */
static void add_gaps(struct hl_buffer *out, const struct hl_topdown_node *last,
                     enum hl_node_state state)
{
    struct gaps gaps = {0};
    for (const struct hl_topdown_node *node = last, *searched = NULL; node;
         searched = node, node = node->parent) {
        if (state != HL_NODE_UNCOUNTED || hl_count_children(node, HL_NODE_UNAVAILABLE) > 0)
            find_gaps(node, searched, state, &gaps);
    }
    if (gaps.count == 0)
        return;
    for (size_t at = 0; at < HL_MIN(gaps.count, MOST_NODES_NAMED); at++)
        hl_buffer_format(out, "%s %s",
                         at == 0                ? ""
                         : at + 1 == gaps.count ? " and"
                                                : ",",
                         gaps.named[at]->name);
    if (gaps.count > MOST_NODES_NAMED)
        hl_buffer_format(out, " and %zu more", gaps.count - MOST_NODES_NAMED);
    hl_buffer_format(out, " %s %s.", gaps.count > 1 ? "are" : "is",
                     state == HL_NODE_INVALID       ? "invalid"
                     : state == HL_NODE_UNAVAILABLE ? "unavailable"
                                                    : "not counted");
}

/* Formulas that assume a core's width give other sums on another core. */
static void add_wrong_sum(struct hl_buffer *out, const struct hl_topdown_node *root)
{
    double sum = 0;
    HL_FOR_EACH_SUBNODE (child, root)
        sum += child->now.share;
    if (hl_count_children(root, HL_NODE_VALID) >= LEAST_CLASSES_OF_SLOTS &&
        strcmp(hl_topdown_whole(root), "slots") == 0 && fabs(sum - 100) > SUM_TOLERANCE)
        hl_buffer_format(out,
                         " The top level adds up to %.0f%%, so the CPU model is wrong or the "
                         "counts are of different times.",
                         sum);
}

static void add_caveats(struct hl_buffer *out, const struct hl_bottleneck *bottleneck)
{
    const struct hl_topdown_node *last = bottleneck->node ? bottleneck->node : bottleneck->root;
    size_t counted = hl_count_children(last, HL_NODE_UNAVAILABLE);
    if (bottleneck->node && counted > 0)
        hl_buffer_add_text(out, bottleneck->is_undecided ? " Which part of it is not known."
                                                         : " No part of it stands out.");
    add_gaps(out, last, HL_NODE_INVALID);
    add_gaps(out, last, HL_NODE_UNAVAILABLE);
    add_gaps(out, last, HL_NODE_UNCOUNTED);
    add_wrong_sum(out, bottleneck->root);

    size_t left_out = 0;
    double coverage = 1;
    for (const struct hl_topdown_node *node = last; node; node = node->parent) {
        HL_FOR_EACH_SUBNODE (child, node) {
            if (child->now.state == HL_NODE_VALID)
                left_out = HL_MAX(left_out, child->now.invalid_count);
        }
        if (node->now.state == HL_NODE_VALID)
            coverage = fmin(coverage, node->now.coverage);
    }
    if (left_out > 0)
        hl_buffer_format(out, " The invalid values of %zu %s are left out.", left_out,
                         left_out > 1 ? "intervals, CPUs or runs" : "interval, CPU or run");
    if (coverage < 1)
        hl_buffer_format(out, " This is estimated from %.0f%% of the time.",
                         fmin(100 * coverage, 99));
}

void hl_add_verdict(struct hl_buffer *out, const struct hl_bottleneck *bottleneck)
{
    if (bottleneck->node)
        add_finding(out, bottleneck);
    else
        add_absence(out, bottleneck);
    add_caveats(out, bottleneck);
}
