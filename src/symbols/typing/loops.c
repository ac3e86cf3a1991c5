#include "symbols/typing/loops.h"

struct search {
    const struct hl_flow_graph *graph;
    const struct hl_block_order *order;
    uint32_t *innermost;
    uint32_t *outermost; /* a forest: a loop that is found stands as one block, its header */
    uint32_t *pending;
    size_t pending_count;
};

static uint32_t outermost_header(uint32_t *outermost, uint32_t block)
{
    while (outermost[block] != block)
        block = outermost[block] = outermost[outermost[block]];
    return block;
}

static void add_predecessors(struct search *search, uint32_t header, uint32_t of)
{
    const struct hl_basic_block *block = &search->graph->blocks[of];
    for (uint32_t at = 0; at < block->predecessor_count; at++) {
        if (!hl_subtree_holds(search->order->dominated, header, block->predecessors[at]))
            continue;
        search->innermost[header] = header;
        uint32_t found = outermost_header(search->outermost, block->predecessors[at]);
        if (found == header)
            continue;
        search->outermost[found] = header;
        if (search->innermost[found] == HL_NO_LOOP)
            search->innermost[found] = header;
        search->pending[search->pending_count++] = found;
    }
}

uint32_t *hl_innermost_loops(const struct hl_flow_graph *graph, const struct hl_block_order *order,
                             struct hl_arena *arena)
{
    size_t count = graph->block_count;
    uint32_t *numbers = hl_arena_alloc(arena, 3 * count, sizeof(*numbers));
    if (!numbers)
        return NULL;
    struct search search = {graph, order, numbers, numbers + count, numbers + 2 * count};
    for (uint32_t block = 0; block < count; block++) {
        search.innermost[block] = HL_NO_LOOP;
        search.outermost[block] = block;
    }
    /* Backwards, so that inner loops come first. */
    for (size_t rank = count; rank-- > 0;) {
        uint32_t header = order->blocks[rank];
        add_predecessors(&search, header, header);
        while (search.pending_count > 0)
            add_predecessors(&search, header, search.pending[--search.pending_count]);
    }
    return search.innermost;
}
