/* What this machine can measure, why not more, and the remedy. It changes no setting. */
#pragma once

#include "browse/cpu.h"

/* A row for each fact and ability. Abilities are tried, on this process. */
struct hl_table *hl_examine(struct hl_cpu *cpu, struct hl_error *error);

/* Only the rows that come from opening events. They name no file. */
struct hl_table *hl_try_events(const struct hl_cpu *cpu, struct hl_error *error);
