/* A function's instructions in basic blocks, with the ways between them, for data-flow analysis. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "code/code.h"

enum { HL_MOST_GRAPH_INSTRUCTIONS = 200000, HL_MOST_GRAPH_EDGES = 1000000 };

/*
 * Calls do not end a block, unless they never return. One without predecessors is the function's
 * entry, an exception's landing pad, or padding; padding has no successors either.
 */
struct hl_basic_block {
    uint32_t first, count; /* instructions */
    uint32_t successor_count, predecessor_count;
    uint32_t *successors, *predecessors; /* blocks */
};

/* Instructions and blocks are in address order. */
struct hl_flow_graph {
    struct hl_instruction *instructions;
    size_t instruction_count;
    struct hl_basic_block *blocks;
    size_t block_count;
};

struct hl_graph_request {
    const struct hl_code *code;
    const struct hl_code_range *parts; /* the function and its cold parts, in any order */
    size_t part_count;
    /* May be NULL. */
    bool (*never_returns)(void *context, const struct hl_instruction *call);
    void *context;
};

/* A part ends at bytes that are no instruction. Everything is allocated in the arena. */
bool hl_flow_graph_build(struct hl_flow_graph *graph, const struct hl_graph_request *request,
                         struct hl_arena *arena, struct hl_error *error);

bool hl_is_part_start(const struct hl_graph_request *request, uint64_t address);

/* The instruction that starts at an address, or NULL. */
const struct hl_instruction *hl_flow_graph_find(const struct hl_flow_graph *graph,
                                                uint64_t address);

/* The number of the block that holds one of the graph's instructions. */
uint32_t hl_flow_graph_block_of(const struct hl_flow_graph *graph,
                                const struct hl_instruction *instruction);
