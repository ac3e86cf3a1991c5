/*
 * Whether the tracker can be loaded into a program without changing what it does. The recorder asks
 * for the command, and the tracker for each program that is started from there. So this is compiled
 * into both, and may use only what heaptrace/loader/libc.c provides.
 */
#pragma once

#include <stdbool.h>

enum hl_obstacle {
    HL_NO_OBSTACLE,
    HL_OBSTACLE_UNREADABLE,
    HL_OBSTACLE_FOREIGN,
    HL_OBSTACLE_STATIC,
    HL_OBSTACLE_LOADER,
    HL_OBSTACLE_SETUID,
    HL_OBSTACLE_SANITIZER,
    HL_OBSTACLE_LOADER_OUTPUT,
    HL_OBSTACLE_OTHER_RECORDER,
    HL_OBSTACLE_ENVIRONMENT_SIZE,
    HL_OBSTACLE_MEMORY_LIMIT,
    /* Only the tracker meets these. */
    HL_OBSTACLE_SECCOMP,
    HL_OBSTACLE_UNREACHABLE,
    HL_OBSTACLE_OTHER_FOLDER,
    HL_OBSTACLE_SHELL_WITH_THREADS,
    HL_OBSTACLE_NO_CLOCK,
    HL_OBSTACLE_LOCKED_MEMORY,
    HL_OBSTACLE_SEALED,
    HL_OBSTACLE_COUNT,
};

struct hl_launch {
    const char *program;
    const char *search_path; /* for a name without a slash, as PATH; NULL not to search */
    char *const *environment;
    bool ids_may_differ; /* the real user or group may not be the effective one */
};

/* What execvp searches. */
const char *hl_search_path_of(char *const *environment);

enum hl_obstacle hl_obstacle_to(const struct hl_launch *launch);
