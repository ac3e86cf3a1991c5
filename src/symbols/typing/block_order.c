#include "symbols/typing/block_order.h"

#include <string.h>

#define NONE UINT32_MAX

/* A depth-first search along or against the edges, below one imaginary root of rank 0. */
struct search {
    const struct hl_flow_graph *graph;
    bool backward;
    uint32_t *root;   /* of each block; NONE until it is reached */
    uint32_t *blocks; /* by rank, from 1 */
    uint32_t *rank;
    uint32_t count;
    uint32_t *stack, *next_edge;
};

static uint32_t *numbers(struct hl_arena *arena, size_t count)
{
    return hl_arena_alloc(arena, count + 1, sizeof(uint32_t));
}

static bool start_search(struct search *search, struct hl_arena *arena)
{
    size_t count = search->graph->block_count;
    uint32_t **lists[] = {&search->root, &search->blocks, &search->rank, &search->stack,
                          &search->next_edge};
    for (size_t i = 0; i < HL_COUNT(lists); i++) {
        if (!(*lists[i] = numbers(arena, count)))
            return false;
    }
    memset(search->root, 0xff, count * sizeof(uint32_t));
    return true;
}

static const uint32_t *edges(const struct hl_basic_block *block, bool backward, uint32_t *count)
{
    *count = backward ? block->predecessor_count : block->successor_count;
    return backward ? block->predecessors : block->successors;
}

/* Appends what a block reaches for the first time, in postorder. */
static void search_from(struct search *search, uint32_t root)
{
    if (search->root[root] != NONE)
        return;
    size_t depth = 0;
    search->root[root] = search->stack[depth++] = root;
    while (depth > 0) {
        uint32_t block = search->stack[depth - 1], count;
        const uint32_t *next = edges(&search->graph->blocks[block], search->backward, &count);
        if (search->next_edge[block] == count) {
            search->blocks[++search->count] = search->stack[--depth];
            continue;
        }
        uint32_t target = next[search->next_edge[block]++];
        if (search->root[target] == NONE) {
            search->root[target] = root;
            search->stack[depth++] = target;
        }
    }
}

static void reverse_from(struct search *search, uint32_t first)
{
    for (uint32_t low = first, high = search->count; low <= high; low++, high--) {
        uint32_t one = search->blocks[low], other = search->blocks[high];
        search->rank[search->blocks[low] = other] = low;
        search->rank[search->blocks[high] = one] = high;
    }
}

static void add_region(struct search *search, uint32_t root)
{
    uint32_t first = search->count + 1;
    search_from(search, root);
    reverse_from(search, first);
}

static uint32_t common_ancestor(const uint32_t *parents, uint32_t one, uint32_t other)
{
    while (one != other) {
        if (one > other)
            one = parents[one];
        else
            other = parents[other];
    }
    return one;
}

static uint32_t find_parent(const struct search *search, const uint32_t *parents, uint32_t block)
{
    if (search->root[block] == block)
        return 0;
    uint32_t parent = NONE, count;
    const uint32_t *sources = edges(&search->graph->blocks[block], !search->backward, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = search->rank[sources[i]];
        bool counts = search->backward || search->root[sources[i]] == search->root[block];
        if (counts && rank != 0 && parents[rank] != NONE)
            parent = parent == NONE ? rank : common_ancestor(parents, parent, rank);
    }
    return parent;
}

/* The iterative algorithm of Cooper, Harvey and Kennedy. A parent ranks before its children. */
static struct hl_subtree *find_dominators(const struct search *search, struct hl_arena *arena)
{
    uint32_t *parents = numbers(arena, search->count), *sizes = numbers(arena, search->count);
    uint32_t *next_start = numbers(arena, search->count);
    struct hl_subtree *trees = hl_arena_alloc(arena, search->graph->block_count, sizeof(*trees));
    if (!parents || !sizes || !next_start || !trees)
        return NULL;
    memset(parents + 1, 0xff, search->count * sizeof(uint32_t));
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 1; rank <= search->count; rank++) {
            uint32_t parent = find_parent(search, parents, search->blocks[rank]);
            changed |= parent != parents[rank];
            parents[rank] = parent;
        }
    }
    for (uint32_t rank = search->count; rank > 0; rank--)
        sizes[parents[rank]] += ++sizes[rank];
    for (uint32_t rank = 1; rank <= search->count; rank++) {
        uint32_t start = next_start[parents[rank]];
        next_start[parents[rank]] += sizes[rank];
        next_start[rank] = start + 1;
        trees[search->blocks[rank]] = (struct hl_subtree){start, start + sizes[rank]};
    }
    return trees;
}

/* By a return or a tail call. A failed assertion does not count as a path. */
static bool leaves_function(const struct hl_flow_graph *graph, const struct hl_basic_block *block)
{
    enum hl_flow flow = graph->instructions[block->first + block->count - 1].outline.flow;
    return block->successor_count == 0 &&
           (flow == HL_FLOW_RETURN || flow == HL_FLOW_JUMP || flow == HL_FLOW_INDIRECT_JUMP);
}

bool hl_block_order_build(struct hl_block_order *order, const struct hl_flow_graph *graph,
                          uint32_t entry, struct hl_arena *arena)
{
    struct search forward = {.graph = graph}, backward = {.graph = graph, .backward = true};
    order->block_of = numbers(arena, graph->instruction_count);
    if (!order->block_of || !start_search(&forward, arena) || !start_search(&backward, arena))
        return false;

    add_region(&forward, entry);
    for (uint32_t number = 0; number < graph->block_count; number++) {
        const struct hl_basic_block *block = &graph->blocks[number];
        if (block->predecessor_count == 0)
            add_region(&forward, number);
        if (leaves_function(graph, block))
            search_from(&backward, number);
        for (uint32_t i = 0; i < block->count; i++)
            order->block_of[block->first + i] = number;
    }
    for (uint32_t number = 0; number < graph->block_count; number++)
        add_region(&forward, number);
    reverse_from(&backward, 1);

    order->blocks = forward.blocks + 1;
    order->rank = forward.rank;
    order->root = forward.root;
    order->dominated = find_dominators(&forward, arena);
    order->post_dominated = find_dominators(&backward, arena);
    return order->dominated && order->post_dominated;
}
