/* Which CPUs are online, and the cores, dies, sockets and NUMA nodes that they belong to. */
#pragma once

#include "machine/cpu_list.h"
#include "machine/machine.h"

/* The kernel's numbers. Cores and dies are numbered within their socket. */
struct hl_cpu_place {
    int cpu;
    int core;
    int die;
    int socket;
    int node;
};

struct hl_numa_node {
    int number;
    struct hl_cpu_list cpus; /* empty for memory alone, such as CXL */
    uint64_t total_bytes;
    uint64_t free_bytes;
};

struct hl_topology {
    HL_ARRAY(struct hl_cpu_place) cpus; /* those that are online, ascending */
    HL_ARRAY(struct hl_numa_node) nodes;
    size_t present_cpu_count; /* offline ones too */
    size_t core_count;
    size_t die_count;
    size_t socket_count;
    bool smt; /* some core runs more than one thread */
};

/* Never NULL; empty when the machine does not tell. The first reads one file, the second many. */
const struct hl_cpu_list *hl_machine_online_cpus(struct hl_machine *machine);
const struct hl_topology *hl_machine_topology(struct hl_machine *machine);

/* NULL when the CPU is not online. */
const struct hl_cpu_place *hl_topology_place(const struct hl_topology *topology, int cpu);
