/* Every distinct call stack, as a tree, with the cost of the samples that ended at each place. */
#pragma once

#include "analysis/scan.h"

#define HL_NO_PARENT UINT64_MAX

/* A node comes after its parent. A root is a thread's name. */
struct hl_stack_node {
    uint64_t parent;
    uint64_t label; /* see hl_label_at */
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
    struct hl_map nodes;
    struct hl_map leaves;
    struct hl_scan_totals totals;
};

/* `with_memory` keeps levels and data apart. Free the stacks whatever happens. */
bool hl_collect_stacks(struct hl_stacks *stacks, const struct hl_session *session,
                       const struct hl_filter *filter, bool with_memory, struct hl_error *error);
void hl_stacks_free(struct hl_stacks *stacks);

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
