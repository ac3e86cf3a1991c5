#pragma once

#include <stdbool.h>

#include "cli/command.h"

/* The whole of `record` and of its aliases. */
int hl_run_record(const struct hl_command *command, int argc, char **argv, bool as_perf_mem);
