/* The command line of `record`: parsing it, and refusing what contradicts itself. */
#pragma once

#include "cli/command.h"
#include "cli/cpu_options.h"
#include "cli/present.h"
#include "record/job.h"

struct hl_record_options {
    struct hl_record_job job;
    struct hl_cpu_choice cpu;
    struct hl_presentation presentation; /* of the plan */
    bool only_plan;
    bool quiet;
};

/*
 * With `as_perf_mem`, -t is the type of access and -p asks for physical addresses. False when the
 * command should exit with `*exit_status`. Free the options either way.
 */
bool hl_record_options_parse(struct hl_record_options *options, const struct hl_command *command,
                             int argc, char **argv, bool as_perf_mem, int *exit_status);
void hl_record_options_free(struct hl_record_options *options);
