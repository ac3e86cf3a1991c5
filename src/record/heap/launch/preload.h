/* Finds the tracker library, and makes the environment that loads it into the command. */
#pragma once

#include "base/error.h"
#include "record/heap/launch/obstacle.h"

struct hl_preload {
    enum hl_obstacle obstacle;
    char **environment; /* NULL if there is an obstacle */
    int library;        /* open, for processes that cannot reach its path; or -1 */
};

bool hl_preload_prepare(struct hl_preload *preload, const char *program, int log_descriptor,
                        struct hl_error *error);
void hl_preload_free(struct hl_preload *preload);
