/* The command line of `stat`: parsing it, and refusing what contradicts itself. */
#pragma once

#include "cli/count_output.h"
#include "cli/cpu_options.h"
#include "cli/metric_options.h"

struct hl_stat_options {
    struct hl_string_list events;
    struct hl_metric_options metrics;
    struct hl_cpu_choice cpu;
    struct hl_count_format format;
    struct hl_row_choice rows;
    bool topdown;
    bool drill;
    uint64_t topdown_levels; /* 0 for the usual depth */
    unsigned detail;         /* how often -d is given */
    const char *control;     /* as --control takes it */
    bool only_plan;
    bool all_cpus; /* they are not in `job` yet */
    struct hl_count_job job;
    struct hl_arena arena;
};

/* False when the command should exit with `*exit_status`. Free the options either way. */
bool hl_stat_options_parse(struct hl_stat_options *options, const struct hl_command *command,
                           int argc, char **argv, int *exit_status);
void hl_stat_options_free(struct hl_stat_options *options);
