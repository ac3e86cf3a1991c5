/* Where to open the counters that several CPUs share, so that each is counted once. */
#pragma once

#include "count/target.h"

/*
 * An uncore PMU lists one CPU for each of its units, which count whatever the target is. These are
 * the units that serve the target. False when memory runs out.
 */
bool hl_target_uncore_sites(const struct hl_target *target, struct hl_machine *machine,
                            const struct hl_cpu_list *cpus, struct hl_count_sites *sites);

/* For a counter that every CPU of a package shows. Each die of a package has its own. */
void hl_sites_keep_one_per_die(struct hl_count_sites *sites, struct hl_machine *machine);
