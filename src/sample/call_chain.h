/* A sample's call chain: addresses, the nearest first, and words that give their mode. */
#pragma once

#include "sample/sample.h"

/*
 * Ends a chain that hwlens could not unwind to the start of its thread. The kernel never starts a
 * second user part, and to perf this is an empty one.
 */
#define HL_CHAIN_CUT_SHORT HL_CONTEXT_USER

struct hl_chain_parts {
    struct hl_words before_user; /* with their HL_CONTEXT words */
    struct hl_words user;        /* without the first, or the mark of being cut short */
    bool has_user;
    bool is_cut_short;
};

struct hl_chain_parts hl_chain_parts(struct hl_words chain);
