/* What this machine can measure, why not more, and the remedy. It changes no setting. */
#pragma once

#include "browse/cpu.h"

/* A row for each fact and ability. Abilities are tried, on this process. */
struct hl_table *hl_examine(struct hl_cpu *cpu, struct hl_error *error);

/* Runs workloads of known behaviour. The fact "disagreements" counts the rows that are wrong. */
struct hl_table *hl_self_test(struct hl_error *error);
