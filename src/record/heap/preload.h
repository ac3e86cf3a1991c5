/* Finds the tracker library, and makes the environment that loads it into a command. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct hl_preload {
    char **environment;
    int library; /* open while the environment names it through /proc; or -1 */
    struct hl_arena arena;
};

bool hl_preload_prepare(struct hl_preload *preload, int log_descriptor, struct hl_error *error);
void hl_preload_free(struct hl_preload *preload);
