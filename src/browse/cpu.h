/* What everything that names events needs: a catalog, a machine, and an encoder for one CPU. */
#pragma once

#include "base/table.h"
#include "catalog/model.h"
#include "event/encoder.h"
#include "machine/machine.h"

/* Each may be NULL: this machine's CPU and sysfs, and the installed catalog. */
struct hl_cpu_choice {
    const char *model;
    const char *sysfs;
    const char *catalog;
    const struct hl_open_observer *observer;
};

struct hl_cpu {
    struct hl_catalog *catalog;
    struct hl_machine *machine;
    const struct hl_model *model; /* never NULL: "generic" at the least */
    /* The model is a CPU that the machine does not have, so its events cannot be opened. */
    bool foreign;
    struct hl_encoder *encoder;
};

/* On failure nothing is left to close. `warnings` may be NULL. */
bool hl_cpu_load(const struct hl_cpu_choice *choice, struct hl_cpu *cpu,
                 struct hl_warnings *warnings, struct hl_error *error);
void hl_cpu_close(struct hl_cpu *cpu);

/* Warns in a result of faults in the machine's files, and of old tables. Frees it without memory.
 */
struct hl_table *hl_cpu_check(struct hl_cpu *cpu, struct hl_table *table, struct hl_error *error);
