#include "machine/topology.h"

#include <limits.h>

#include "machine/state.h"

#define CPUS "devices/system/cpu"
#define NODES "devices/system/node"

const struct hl_cpu_list *hl_machine_online_cpus(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.online_cpus)) {
        hl_machine_read_cpus(machine, &machine->online_cpus, CPUS "/online");
        hl_machine_end_loading(machine, &machine->loaded.online_cpus);
    }
    return &machine->online_cpus;
}

/* Architectures that have no such level leave the file out, or write -1. */
static int read_level(struct hl_machine *machine, int cpu, const char *file, int otherwise)
{
    int64_t number;
    bool found = hl_machine_read_number(machine, &number, HL_ROOT_SYSFS, CPUS "/cpu%d/topology/%s",
                                        cpu, file);
    return found && number >= 0 && number <= INT_MAX ? (int)number : otherwise;
}

/* Node 0 MemTotal:       16384 kB */
static uint64_t read_kilobytes(const char *meminfo, const char *label)
{
    const char *found = strstr(meminfo, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static void load_node(struct hl_machine *machine, int number)
{
    struct hl_buffer meminfo = {0};
    hl_machine_read_text(machine, &meminfo, HL_ROOT_SYSFS, NODES "/node%d/meminfo", number);
    struct hl_numa_node node = {
        .number = number,
        .total_bytes = read_kilobytes(hl_buffer_string(&meminfo), "MemTotal:") * 1024,
        .free_bytes = read_kilobytes(hl_buffer_string(&meminfo), "MemFree:") * 1024,
    };
    hl_buffer_free(&meminfo);
    hl_machine_read_cpus(machine, &node.cpus, NODES "/node%d/cpulist", number);
    if (!hl_machine_allocated(machine, hl_array_push(&machine->topology.nodes, node)))
        hl_array_free(&node.cpus);
}

static void load_nodes(struct hl_machine *machine)
{
    struct hl_string_list names = {0};
    hl_machine_list_folder(machine, &names, &machine->arena, HL_ROOT_SYSFS, NODES);
    for (size_t i = 0; i < names.count; i++) {
        uint64_t number;
        if (hl_starts_with(names.items[i], "node") &&
            hl_parse_unsigned(hl_span_of(names.items[i] + strlen("node")), 10, &number) &&
            number <= INT_MAX)
            load_node(machine, (int)number);
    }
    hl_array_free(&names);
}

static int node_of(const struct hl_topology *topology, int cpu)
{
    for (size_t i = 0; i < topology->nodes.count; i++) {
        if (hl_cpu_list_has(&topology->nodes.items[i].cpus, cpu))
            return topology->nodes.items[i].number;
    }
    return 0;
}

/* The distinct sockets (1 level), dies (2) or cores (3). */
static size_t count_distinct(struct hl_machine *machine, size_t levels)
{
    struct hl_map seen = hl_map_make(levels, 0);
    for (size_t i = 0; i < machine->topology.cpus.count; i++) {
        const struct hl_cpu_place *place = &machine->topology.cpus.items[i];
        const uint64_t key[] = {(uint64_t)place->socket, (uint64_t)place->die,
                                (uint64_t)place->core};
        hl_machine_allocated(machine, hl_map_insert(&seen, key, NULL) != NULL);
    }
    size_t count = seen.count;
    hl_map_free(&seen);
    return count;
}

static void load_topology(struct hl_machine *machine, struct hl_topology *topology)
{
    load_nodes(machine);
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    for (size_t i = 0; i < online->count; i++) {
        int cpu = online->items[i];
        struct hl_cpu_place place = {
            .cpu = cpu,
            .core = read_level(machine, cpu, "core_id", cpu),
            .die = read_level(machine, cpu, "die_id", 0),
            .socket = read_level(machine, cpu, "physical_package_id", 0),
            .node = node_of(topology, cpu),
        };
        hl_machine_allocated(machine, hl_array_push(&topology->cpus, place));
    }
    topology->socket_count = count_distinct(machine, 1);
    topology->die_count = count_distinct(machine, 2);
    topology->core_count = count_distinct(machine, 3);

    int64_t active;
    topology->smt = hl_machine_read_number(machine, &active, HL_ROOT_SYSFS, CPUS "/smt/active")
                        ? active != 0
                        : topology->core_count < topology->cpus.count;

    struct hl_cpu_list present = {0};
    hl_machine_read_cpus(machine, &present, CPUS "/present");
    topology->present_cpu_count = HL_MAX(present.count, online->count);
    hl_array_free(&present);
}

const struct hl_topology *hl_machine_topology(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.topology)) {
        load_topology(machine, &machine->topology);
        hl_machine_end_loading(machine, &machine->loaded.topology);
    }
    return &machine->topology;
}

const struct hl_cpu_place *hl_topology_place(const struct hl_topology *topology, int cpu)
{
    const struct hl_cpu_place *places = topology->cpus.items;
    size_t at = hl_partition_point(i, topology->cpus.count, places[i].cpu < cpu);
    return at < topology->cpus.count && places[at].cpu == cpu ? &places[at] : NULL;
}
