#include "cli/commands/record.h"

static int run(const struct hl_command *command, int argc, char **argv)
{
    return hl_run_record(command, argc, argv, HL_AS_MEM_RECORD);
}

const struct hl_command hl_command_mem_record = {
    .name = "mem record",
    .arguments = "[OPTIONS] [--] [COMMAND [ARGUMENT...]]",
    .summary = "record, with -t for load or store and -p for physical addresses",
    .group = HL_GROUP_ALIAS,
    .run = run,
};
