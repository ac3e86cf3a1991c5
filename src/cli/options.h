/* A command declares its options once, in a table, which drives both parsing and --help. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "cli/command.h"

struct hl_option {
    char letter;            /* 0 for none */
    const char *name;       /* without the dashes */
    const char *value_name; /* NULL when it takes no value */
    const char *help;       /* NULL hides it */

    /* Each of these that is set takes the value; with none, the option is ignored. */
    bool *flag;
    const char **text;
    struct hl_string_list *list; /* may be repeated; the command frees the array */
    uint64_t *number;
    bool (*parse)(const char *value, void *target, struct hl_error *error);

    void *target;        /* for `parse` */
    bool value_optional; /* as in -z and -z3; `parse` then gets NULL when there is none */
};

/*
 * const struct hl_option options[] = {
 *     {'i', "input", "FILE", "the recording to read", .text = &input},
 *     {0, "phys-data", NULL, "record physical addresses", .flag = &physical},
 *     HL_TABLE_OPTIONS(&presentation),
 * };
 * struct hl_arguments arguments = {argc, argv, .most_operands = 1};
 * if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
 *     return arguments.exit_status;
 */
struct hl_arguments {
    int count; /* in: argc and argv; out: the operands, which still end with NULL */
    char **values;
    int fewest_operands;
    int most_operands;
    bool runs_program; /* options end at the first operand, and any number may follow */
    int exit_status;   /* out: set when parsing returns false */
};

/* False when the command should exit: help was printed, or what is wrong with the usage. */
bool hl_parse_options(const struct hl_command *command, const struct hl_option *options,
                      size_t option_count, struct hl_arguments *arguments);
