/* A sample's call chain: addresses, the nearest first, and words that give their mode. */
#pragma once

#include "sample/layout.h"

/*
 * Ends a chain that hwlens could not unwind to the start of its thread. The kernel never starts a
 * second user part, and to perf this is an empty one.
 */
#define HL_CHAIN_CUT_SHORT HL_CONTEXT_USER

/* The default of kernel.perf_event_max_stack. */
enum { HL_USUAL_MOST_CHAIN_FRAMES = 127 };

struct hl_chain_parts {
    struct hl_words before_user; /* with their HL_CONTEXT words */
    struct hl_words user;        /* without the first, or the mark of being cut short */
    bool has_user;
    bool is_cut_short;
};

struct hl_chain_parts hl_chain_parts(struct hl_words chain);

/* The two other ways in which perf records callers. */
static inline bool hl_layout_has_stack_copy(const struct hl_sample_layout *layout)
{
    return layout->fields & HL_SAMPLE_REGS_USER && layout->fields & HL_SAMPLE_STACK_USER;
}

static inline bool hl_layout_has_lbr_calls(const struct hl_sample_layout *layout)
{
    return layout->fields & HL_SAMPLE_BRANCH_STACK && layout->branch_format & HL_BRANCH_CALL_STACK;
}
