/* Reads what a recording says besides its samples, to make a session of it. */
#pragma once

#include "analysis/session/session.h"

/* Zeroed options read perf.data. */
struct hl_session_options {
    const char *path;
    const char *symfs;
    const char *kallsyms;
    unsigned workers; /* 0 to choose */
    struct hl_progress progress;
    uint64_t time_quantum; /* in nanoseconds; 0 for the default */
    bool hides_inlined;    /* functions are left out of stacks */
    bool debuginfod;
};

struct hl_session *hl_session_open(const struct hl_session_options *options,
                                   struct hl_error *error);
void hl_session_close(struct hl_session *session);
