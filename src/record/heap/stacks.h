/*
 * The call stacks of one program, which its forked children share. They form a tree from the
 * innermost frame outwards, so a node's parent is the same stack without its last caller. The first
 * nodes are the roots, numbered by their kind of site.
 */
#pragma once

#include "record/heap/log_reader.h"

enum { HL_STACKS_RECENT_BITS = 10 };

struct hl_stack_node {
    uint64_t frame;
    uint32_t parent;
    uint8_t depth;
    uint8_t kind;
};

struct hl_stacks {
    uint32_t owners;
    HL_ARRAY(struct hl_stack_node) nodes;
    struct hl_map children; /* by parent and frame */
    struct hl_map by_name;
    struct hl_recent_stack {
        uint64_t name;
        uint32_t node;
    } recent[1 << HL_STACKS_RECENT_BITS];
    bool is_full;

    /* Where each module's thread-local data lies, from a thread's handle. */
    HL_ARRAY(struct hl_thread_local_block {
        uint64_t module;
        uint64_t size;
        int64_t distance;
    }) thread_local_blocks;
};

struct hl_stacks *hl_stacks_new(void);
void hl_stacks_release(struct hl_stacks *stacks);

/* Takes an entry of the kind HL_LOG_STACK. False when memory runs out. */
bool hl_stacks_define(struct hl_stacks *stacks, const struct hl_log_entry *entry);

uint32_t hl_stacks_look_up(struct hl_stacks *stacks, uint64_t name);

/* HL_SITE_UNTRACKED for a name that was not defined, or did not fit. */
static inline uint32_t hl_stacks_find(struct hl_stacks *stacks, uint64_t name)
{
    const struct hl_recent_stack *recent = &stacks->recent[name >> (64 - HL_STACKS_RECENT_BITS)];
    return HL_LIKELY(recent->name == name) ? recent->node : hl_stacks_look_up(stacks, name);
}
