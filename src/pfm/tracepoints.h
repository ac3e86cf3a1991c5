/* A system of tracepoints is an event of the PMU "perf", and each tracepoint a mask. */
#pragma once

#include "event/libpfm/generic.h"
#include "machine/machine.h"

/* These are false when memory runs out. There are no systems where tracefs cannot be read. */
bool hl_pfm_list_systems(struct hl_machine *machine, struct hl_arena *arena,
                         struct hl_string_list *systems);

/* Fills in the masks of a system that has its name. */
bool hl_pfm_read_system(struct hl_machine *machine, struct hl_arena *arena,
                        struct hl_generic_event *system);
