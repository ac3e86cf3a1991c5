/* The command line of `record`: parsing it, and refusing what contradicts itself. */
#pragma once

#include "cli/command.h"
#include "cli/cpu_options.h"
#include "cli/present.h"
#include "record/job.h"

/* The name that the command was called by. */
enum hl_record_alias {
    HL_AS_RECORD,
    HL_AS_MEM_RECORD, /* -t is the type of access, and -p asks for physical addresses */
    HL_AS_C2C_RECORD, /* the timer comes with --watch */
};

struct hl_record_options {
    struct hl_record_job job;
    struct hl_cpu_choice cpu;
    struct hl_presentation presentation; /* of the plan */
    bool only_plan;
    bool quiet;
};

/* False when the command should exit with `*exit_status`. Free the options either way. */
bool hl_record_options_parse(struct hl_record_options *options, const struct hl_command *command,
                             int argc, char **argv, enum hl_record_alias alias, int *exit_status);
void hl_record_options_free(struct hl_record_options *options);
