/*
 * Code that was made at run time, read from the living process. Its perf map tells where functions
 * start; without one, the code around each sample has to do. Such code is patched and replaced, so
 * each sample checks the bytes around it again.
 */
#pragma once

#include "base/map.h"
#include "record/timer/site.h"
#include "sample/sample.h"

struct hl_jit_code {
    struct hl_map processes; /* by process ID */
    struct hl_map functions; /* by process ID and start */
    struct hl_map sites;     /* by process ID and address */
    struct hl_arena arena;
    size_t bytes_used; /* roughly */
};

struct hl_jit_code hl_jit_code_make(void);

/* NULL, with the reason, where the code cannot be decoded. The site lasts until the next call. */
struct hl_timer_site *hl_jit_site(struct hl_jit_code *jit, const struct hl_sample *sample,
                                  struct hl_code_range mapping, uint64_t ip, bool *is_unlisted,
                                  struct hl_error *error);

void hl_jit_code_free(struct hl_jit_code *jit);
