#include "render/topdown.h"

#include <math.h>

#include "print/escape.h"
#include "print/text.h"
#include "topdown/values.h"
#include "topdown/verdict.h"

enum { NAME_WIDTH = 44 };

struct printer {
    struct hl_output *output;
    struct hl_bottleneck bottleneck;
};

static bool is_on_path(const struct printer *printer, const struct hl_topdown_node *node)
{
    const struct hl_topdown_node *step = printer->bottleneck.node;
    while (step && step != node)
        step = step->parent;
    return step != NULL;
}

static void add_value(struct hl_buffer *out, const struct hl_topdown_node *node)
{
    const struct hl_node_value *now = &node->now;
    if (now->state >= HL_NODE_INVALID && node->scale == HL_SCALE_CPI) {
        hl_buffer_format(out, "%6.2f CPI", now->value);
        if (!isnan(now->share))
            hl_buffer_format(out, " %5.1f%%", now->share);
    } else if (now->state >= HL_NODE_INVALID) {
        hl_buffer_format(out, "%6.1f%%%s",
                         now->value * (node->scale == HL_SCALE_FRACTION ? 100 : 1),
                         node->scale == HL_SCALE_OF_PARENT ? " of its parent" : "");
    }
    if (now->state == HL_NODE_UNCOUNTED) {
        hl_buffer_add_text(out, "  not counted");
    } else if (hl_node_lacks_value(node)) {
        hl_buffer_add_text(out, "  ");
        hl_escape_terminal(out, now->note);
    }
}

/* The name comes first, so that the line is not read back as a count. */
static void add_line(const struct printer *printer, const struct hl_topdown_node *node)
{
    struct hl_buffer *out = &printer->output->text;
    bool is_bold = is_on_path(printer, node);
    if (is_bold)
        hl_text_bold(printer->output, true);
    size_t start = out->size;
    hl_buffer_repeat(out, ' ', 1 + 2 * (size_t)node->level);
    hl_escape_terminal(out, node->name);
    hl_buffer_repeat(out, ' ', NAME_WIDTH - HL_MIN(out->size - start, NAME_WIDTH - 1));
    add_value(out, node);
    hl_buffer_add_text(out, node == printer->bottleneck.node ? "  <== bottleneck" : "");
    if (is_bold)
        hl_text_bold(printer->output, false);
    hl_buffer_add_char(out, '\n');
}

static bool is_shown(const struct printer *printer, const struct hl_topdown_node *node)
{
    if (node->now.state == HL_NODE_UNCOUNTED)
        return is_on_path(printer, node) ||
               (isnan(node->parent->now.share) && hl_topdown_has_values(node)) ||
               (node->level == 1 && hl_count_children(node->parent, HL_NODE_UNAVAILABLE) > 0);
    return node->level == 1 || is_on_path(printer, node) || !(node->now.share < HL_NOTABLE_SHARE);
}

static bool is_opened(const struct printer *printer, const struct hl_topdown_node *node)
{
    return is_on_path(printer, node) || node->now.state == HL_NODE_UNCOUNTED ||
           (node->level == 1 && node->cause->kind != HL_CAUSE_USEFUL &&
            node->now.share >= 2 * HL_NOTABLE_SHARE);
}

/* Larger shares first, then nodes without one; ties keep the order of the tables. */
static bool comes_before(const struct hl_topdown_node *left, const struct hl_topdown_node *right)
{
    double first = fmax(left->now.share, -INFINITY), second = fmax(right->now.share, -INFINITY);
    return first != second ? first > second : left->entry < right->entry;
}

static const struct hl_topdown_node *child_after(const struct hl_topdown_node *node,
                                                 const struct hl_topdown_node *previous)
{
    const struct hl_topdown_node *next = NULL;
    HL_FOR_EACH_SUBNODE (child, node) {
        if ((!previous || comes_before(previous, child)) && (!next || comes_before(child, next)))
            next = child;
    }
    return next;
}

static void add_children(const struct printer *printer, const struct hl_topdown_node *node)
{
    size_t small = 0;
    for (const struct hl_topdown_node *child = NULL; (child = child_after(node, child));) {
        if (!is_shown(printer, child)) {
            small += child->now.state == HL_NODE_VALID;
            continue;
        }
        add_line(printer, child);
        if (is_opened(printer, child))
            add_children(printer, child);
    }
    if (small > 0)
        hl_buffer_format(&printer->output->text, "%*s(%zu under %d%%)\n", 3 + 2 * (int)node->level,
                         "", small, HL_NOTABLE_SHARE);
}

static void add_tree(struct hl_output *output, const struct hl_topdown_node *root,
                     const char *place)
{
    struct hl_buffer *out = &output->text;
    hl_buffer_add_text(out, " Top-down");
    hl_escape_terminal(out, place);
    if (root->pmu) {
        hl_buffer_add_text(out, " on ");
        hl_escape_terminal(out, root->pmu);
    }
    if (root->scale == HL_SCALE_CPI)
        hl_buffer_format(out, ", in cycles per instruction and shares of %s",
                         hl_topdown_whole(root));
    hl_buffer_add_text(out, ":\n");
    add_children(&(struct printer){output, hl_find_bottleneck_below(root)}, root);
    hl_buffer_add_char(out, '\n');
}

void hl_text_topdown(struct hl_output *output, const struct hl_topdown_tree *tree,
                     const char *place)
{
    const struct hl_topdown_node *busiest = hl_find_bottleneck(tree).root;
    if (busiest)
        add_tree(output, busiest, place);
    for (const struct hl_topdown_node *root = tree->first_root; root; root = root->next_sibling) {
        if (root != busiest && hl_topdown_has_values(root))
            add_tree(output, root, place);
    }
}
