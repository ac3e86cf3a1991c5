/* The options that choose a CPU, and opening what every command that names events needs. */
#pragma once

#include "base/table.h"
#include "browse/cpu.h"
#include "cli/options.h"
#include "event/encoder.h"

// clang-format off
#define HL_CPU_OPTIONS(options) \
    {0, "model", "MODEL", "another CPU: a name from `hwlens list --models`, or its ID", \
     .text = &(options)->model}, \
    {0, "sysfs", "DIR", "read the PMUs from another machine's sysfs tree", \
     .text = &(options)->sysfs}
// clang-format on

/* Loads it, and says the catalog's warnings. */
bool hl_cpu_open(const struct hl_cpu_choice *choice, struct hl_cpu *cpu, struct hl_error *error);

/* Says why `text` did not encode, with a mark under the place. Returns the exit status. */
int hl_say_event_error(const char *text, const struct hl_error *error);
