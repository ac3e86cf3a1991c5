#pragma once

#include "cli/record_options.h"

/* The whole of `record` and of its aliases. */
int hl_run_record(const struct hl_command *command, int argc, char **argv,
                  enum hl_record_alias alias);
