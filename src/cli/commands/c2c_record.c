#include "cli/commands/record.h"

static int run(const struct hl_command *command, int argc, char **argv)
{
    return hl_run_record(command, argc, argv, HL_AS_C2C_RECORD);
}

const struct hl_command hl_command_c2c_record = {
    .name = "c2c record",
    .arguments = "[OPTIONS] [--] [COMMAND [ARGUMENT...]]",
    .summary = "record, with --watch where there is no PMU",
    .group = HL_GROUP_ALIAS,
    .run = run,
};
