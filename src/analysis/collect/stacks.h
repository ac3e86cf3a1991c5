/* Every distinct call stack, as a tree, with the cost of the samples that ended at each place. */
#pragma once

#include "analysis/scan/scan.h"

#define HL_NO_PARENT UINT64_MAX
#define HL_INLINED_FRAME UINT64_C(1)

/* What is kept apart, beside the names of the frames. */
enum hl_stack_detail {
    HL_STACKS_BY_MEMORY = 1 << 0, /* levels and data */
    HL_STACKS_BY_SYMBOL = 1 << 1, /* functions of one name */
};

/* A node comes after its parent. A root is a thread's name. */
struct hl_stack_node {
    uint64_t parent;
    uint64_t label; /* see hl_pointer_in */
    uint64_t
        symbol; /* HL_INLINED_FRAME if it is inlined into its parent; else 0 unless asked for */
};

struct hl_stack_leaf {
    struct {
        uint64_t node, event;
        uint64_t level, data; /* labels; 0 unless asked for */
    } key;
    uint64_t samples, weight;
};

/* In the order of the file, whatever the number of threads. */
struct hl_stacks {
    struct hl_collector collector;
    unsigned details;
    struct hl_map nodes;
    struct hl_map leaves;
};

const struct hl_stacks *hl_collect_stacks(struct hl_scan *scan, unsigned details);

static inline const struct hl_stack_node *hl_stack_node(const struct hl_stacks *stacks,
                                                        size_t index)
{
    return (const struct hl_stack_node *)hl_map_key_at(&stacks->nodes, index);
}

static inline const struct hl_stack_leaf *hl_stack_leaf(const struct hl_stacks *stacks,
                                                        size_t index)
{
    return (const struct hl_stack_leaf *)hl_map_key_at(&stacks->leaves, index);
}
