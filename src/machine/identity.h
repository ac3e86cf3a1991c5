/* Which CPU a machine has, and whether it is a guest. */
#pragma once

#include "machine/machine.h"

/* Never NULL. */
const struct hl_identity *hl_machine_identity(struct hl_machine *machine);

/* The kernel's: "6.1.0-18-amd64". NULL when the machine does not tell. */
const char *hl_machine_release(struct hl_machine *machine);

/* The MIDR of one CPU, since the cores of an Arm machine may differ. NULL elsewhere. */
const char *hl_machine_midr(struct hl_machine *machine, int cpu);

/* Of the time-stamp counter, in hertz; 0 when the machine does not tell. */
uint64_t hl_machine_tsc_frequency(struct hl_machine *machine);
