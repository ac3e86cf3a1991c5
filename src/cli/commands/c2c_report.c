#include "cli/command.h"

extern const struct hl_command hl_command_sharing;

static int run(const struct hl_command *command, int argc, char **argv)
{
    (void)command;
    return hl_command_sharing.run(&hl_command_sharing, argc, argv);
}

const struct hl_command hl_command_c2c_report = {
    .name = "c2c report",
    .arguments = "[OPTIONS]",
    .summary = "the same as sharing",
    .group = HL_GROUP_ALIAS,
    .run = run,
};
