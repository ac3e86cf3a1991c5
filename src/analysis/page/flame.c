#include "analysis/page/flame.h"

#include "analysis/page/parts.h"

enum { NARROWEST_SHARE = 2000 };

static int compare_weights(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* The weight that a node must exceed. A parent is never lighter than its child. */
static uint64_t threshold_of(const uint64_t *weights, uint64_t *scratch, size_t count,
                             uint64_t total, size_t most_nodes)
{
    size_t wide = 0;
    for (size_t node = 0; node < count; node++) {
        if (weights[node] > total / NARROWEST_SHARE)
            scratch[wide++] = weights[node];
    }
    hl_sort(scratch, wide, sizeof(*scratch), compare_weights);
    return wide > most_nodes ? scratch[most_nodes] : total / NARROWEST_SHARE;
}

static bool add_event(struct hl_table *table, const struct hl_stacks *stacks, size_t event,
                      size_t most_nodes)
{
    size_t count = stacks->nodes.count;
    uint64_t *weights = calloc(2 * count + 1, sizeof(*weights));
    if (!weights)
        return false;
    for (size_t at = 0; at < stacks->leaves.count; at++) {
        const struct hl_stack_leaf *leaf = hl_stack_leaf(stacks, at);
        weights[leaf->key.node] += leaf->key.event == event ? leaf->weight : 0;
    }
    for (size_t node = count; node-- > 0;) {
        if (hl_stack_node(stacks, node)->parent != HL_NO_PARENT)
            weights[hl_stack_node(stacks, node)->parent] += weights[node];
    }
    uint64_t total = stacks->collector.scan->totals.events[event].weight,
             threshold = threshold_of(weights, weights + count, count, total, most_nodes);
    size_t frames = 0;
    for (size_t at = 0; at < count; at++) {
        const struct hl_stack_node *node = hl_stack_node(stacks, at);
        frames += weights[at] > 0;
        if (weights[at] > threshold)
            hl_table_add(table, hl_unsigned(at),
                         node->parent == HL_NO_PARENT ? HL_NULL : hl_unsigned(node->parent),
                         hl_text(hl_pointer_in(node->label)),
                         hl_real(hl_percent(weights[at], total)));
    }
    hl_page_list(table, frames);
    free(weights);
    return true;
}

struct hl_table *hl_flame_table(const struct hl_stacks *stacks, size_t event, size_t most_nodes)
{
    static const struct hl_column columns[] = {{"id"}, {"parent"}, {"name"}, {"percent"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (table && stacks && stacks->collector.scan->session->measures[event].has_callers)
        table->failed |= !add_event(table, stacks, event, most_nodes);
    return table;
}
