#include "cli/command.h"

extern const struct hl_command hl_command_report;

static int run(const struct hl_command *command, int argc, char **argv)
{
    (void)command;
    return hl_command_report.run(&hl_command_report, argc, argv);
}

const struct hl_command hl_command_mem_report = {
    .name = "mem report",
    .arguments = "[OPTIONS]",
    .summary = "the same as report",
    .group = HL_GROUP_ALIAS,
    .run = run,
};
