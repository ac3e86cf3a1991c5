/* What formulas may ask about a live machine. */
#pragma once

#include "count/state.h"
#include "event/event.h"
#include "machine/cpu_list.h"
#include "machine/machine.h"
#include "metric/reading.h"
#include "metric/set.h"

/* `cpus` are those that are counted, or NULL when tasks are. This reads the topology. */
void hl_literals_from_machine(struct hl_metric_context *context, struct hl_machine *machine,
                              const struct hl_cpu_list *cpus);

/* Leaves out the members of groups that are written for an uncore PMU which the machine lacks. */
void hl_metric_set_keep_compatible(struct hl_metric_set *set, struct hl_machine *machine);
