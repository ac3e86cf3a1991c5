/* The options that choose a CPU, and opening what every command that names events needs. */
#pragma once

#include "base/table.h"
#include "cli/options.h"
#include "event/encoder.h"

struct hl_cpu_options {
    const char *model; /* NULL for the machine's own */
    const char *sysfs; /* NULL for this machine */
};

// clang-format off
#define HL_CPU_OPTIONS(options) \
    {0, "model", "MODEL", "another CPU: a name from `hwlens list --models`, or its ID", \
     .text = &(options)->model}, \
    {0, "sysfs", "DIR", "read the PMUs from another machine's sysfs tree", \
     .text = &(options)->sysfs}
// clang-format on

struct hl_cpu {
    struct hl_catalog *catalog;
    struct hl_machine *machine;
    const struct hl_model *model; /* never NULL: "generic" at the least */
    /* --model names a CPU that the machine does not have, so its events cannot be opened. */
    bool foreign;
    struct hl_encoder *encoder;
};

/* On failure nothing is left to close. */
bool hl_cpu_open(const struct hl_cpu_options *options, struct hl_cpu *cpu, struct hl_error *error);
void hl_cpu_close(struct hl_cpu *cpu);

/* Adds to a result what was wrong with the machine's files. Frees it if memory ran out there. */
struct hl_table *hl_cpu_check(struct hl_cpu *cpu, struct hl_table *table, struct hl_error *error);

/* Says why `text` did not encode, with a mark under the place. Returns the exit status. */
int hl_say_event_error(const char *text, const struct hl_error *error);
