/*
 * The ways by which a sampled address can have been reached, each followed back to the access that
 * may have stalled. A wide core retires the quick instructions behind such an access together with
 * it, so a path can have a few of those, and jumps.
 */
#pragma once

#include "code/function.h"

enum { HL_LONGEST_PATH = 10, HL_MOST_PATHS = 24 };

enum hl_path_kind {
    HL_PATH_ACCESS,  /* its access ran last, or a comparison and the branch that retires with it */
    HL_PATH_SKIDDED, /* quick instructions follow its access */
    HL_PATH_QUICK,   /* it has no access, and nothing else that takes time */
    HL_PATH_SLOW,    /* it has no access, but a slow instruction, a call or unknown code */
};

struct hl_path {
    enum hl_path_kind kind;
    size_t count;
    struct hl_instruction instructions[HL_LONGEST_PATH]; /* latest first, so an access is last */
};

struct hl_paths {
    size_t count;
    struct hl_path items[HL_MOST_PATHS];
};

void hl_find_paths(const struct hl_function *function, uint64_t address, struct hl_paths *paths);
