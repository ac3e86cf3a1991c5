/*
 * Each file NAME.c under commands/ defines `const struct hl_command hl_command_NAME`, and the
 * build lists them all.
 */
#pragma once

#include "base/buffer.h"

enum hl_exit_status { HL_EXIT_DONE = 0, HL_EXIT_FAILED = 1, HL_EXIT_USAGE = 2 };

/* Where `hwlens --help` lists a command. */
enum hl_command_group {
    HL_GROUP_PROFILE,
    HL_GROUP_COUNT,
    HL_GROUP_EVENTS,
    HL_GROUP_SETUP,
    HL_GROUP_ALIAS, /* perf's spellings */
};

struct hl_command {
    const char *name;      /* one word or two: "report", "decode ibs" */
    const char *arguments; /* for the usage line: "[OPTIONS] FILE" */
    const char *summary;   /* one line */
    const char *details;   /* more for --help, such as examples; may be NULL */
    enum hl_command_group group;
    /* argv[0] is the last word of the name. Returns the exit status. */
    int (*run)(const struct hl_command *command, int argc, char **argv);
    void (*add_details)(struct hl_buffer *out); /* those that are computed; may be NULL */
};

/* Ends with NULL. */
extern const struct hl_command *const hl_commands[];
