/* What the command says on standard error. Names inside messages are escaped. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "cli/command.h"

/* "hwlens: ..." */
void hl_say(const char *format, ...) HL_PRINTF(1, 2);
void hl_say_warnings(const struct hl_warnings *warnings);

/* These return the exit status that goes with what they said. */
int hl_say_error(const struct hl_error *error);
int hl_say_usage(const struct hl_command *command, const char *format, ...) HL_PRINTF(2, 3);
