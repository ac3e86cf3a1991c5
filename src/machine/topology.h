/* Which CPUs are online, and the cores, dies, sockets and NUMA nodes that they belong to. */
#pragma once

#include "machine/cpu_list.h"
#include "machine/machine.h"

/* Never NULL; empty when the machine does not tell. The first reads one file, the second many. */
const struct hl_cpu_list *hl_machine_online_cpus(struct hl_machine *machine);
const struct hl_topology *hl_machine_topology(struct hl_machine *machine);

/* NULL when the CPU is not online. */
const struct hl_cpu_place *hl_topology_place(const struct hl_topology *topology, int cpu);
