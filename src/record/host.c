#include "record/host.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/cpu_list.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/topology.h"
#include "record/host_caches.h"
#include "symbols/elf/file.h"

static bool keep(struct hl_features *features, const char **member, const char *text)
{
    return !text || (*member = hl_arena_string(&features->arena, text)) != NULL;
}

static const char *keep_cpus(struct hl_features *features, const struct hl_cpu_list *cpus)
{
    struct hl_buffer text = {0};
    hl_cpu_list_format(&text, cpus);
    const char *kept =
        text.failed ? NULL : hl_arena_string(&features->arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return kept;
}

/* Recordings have "GenuineIntel,6,143,8" where the tables have "GenuineIntel-6-8F-8". */
static bool add_cpuid(struct hl_features *features, const struct hl_identity *identity)
{
    if (!identity->cpuid || strcmp(identity->architecture, "x86") != 0)
        return keep(features, &features->cpuid, identity->cpuid);
    struct hl_span rest = hl_span_of(identity->cpuid), vendor, part;
    uint64_t numbers[3] = {0};
    hl_span_split(&rest, '-', &vendor);
    for (size_t at = 0; at < HL_COUNT(numbers) && hl_span_split(&rest, '-', &part); at++)
        hl_parse_unsigned(part, at == 0 ? 10 : 16, &numbers[at]);
    features->cpuid =
        hl_arena_format(&features->arena, "%.*s,%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                        HL_SPAN_ARGUMENTS(vendor), numbers[0], numbers[1], numbers[2]);
    return features->cpuid != NULL;
}

static bool add_identity(struct hl_features *features, struct hl_machine *machine)
{
    struct utsname names;
    int64_t line_size;
    features->recorder_version = "hwlens " HWLENS_VERSION;
    features->total_memory_kib =
        (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
    if (hl_machine_read_number(machine, &line_size, HL_ROOT_SYSFS,
                               "devices/system/cpu/cpu0/cache/index0/coherency_line_size"))
        features->line_size = (uint32_t)line_size;
    const struct hl_identity *identity = hl_machine_identity(machine);
    return (uname(&names) != 0 || (keep(features, &features->hostname, names.nodename) &&
                                   keep(features, &features->os_release, names.release) &&
                                   keep(features, &features->architecture, names.machine))) &&
           keep(features, &features->cpu_description, identity->description) &&
           add_cpuid(features, identity);
}

static bool add_pmus(struct hl_features *features, struct hl_machine *machine)
{
    const struct hl_pmu_list *pmus = hl_machine_pmus(machine);
    bool is_hybrid = hl_machine_core_pmus(machine)->count > 1;
    for (size_t at = 0; at < pmus->count; at++) {
        const struct hl_pmu *pmu = pmus->items[at];
        struct hl_recorded_pmu *recorded = hl_features_add_pmu(features, pmu->name);
        if (!recorded ||
            (is_hybrid && pmu->is_core && !(recorded->cpus = keep_cpus(features, &pmu->cpus))))
            return false;
        recorded->has_type = true;
        recorded->type = pmu->type;
        const struct hl_pmu_capabilities *capabilities =
            pmu->is_uncore ? NULL : hl_pmu_capabilities(pmu);
        for (size_t index = 0; capabilities && index < capabilities->count; index++) {
            if (!hl_features_add_setting(features, &recorded->capabilities,
                                         capabilities->items[index].name,
                                         capabilities->items[index].value))
                return false;
        }
    }
    return true;
}

static bool add_topology(struct hl_features *features, const struct hl_topology *topology)
{
    if (topology->cpus.count == 0)
        return true;
    size_t count = HL_MAX(topology->present_cpu_count,
                          (size_t)topology->cpus.items[topology->cpus.count - 1].cpu + 1);
    features->cpus_available = (uint32_t)count;
    features->cpus_online = (uint32_t)topology->cpus.count;
    if (!hl_features_reserve_cpus(features, count))
        return false;
    for (size_t at = 0; at < topology->cpus.count; at++) {
        const struct hl_cpu_place *place = &topology->cpus.items[at];
        features->cpus.items[place->cpu] =
            (struct hl_recorded_cpu){place->core, place->die, place->socket, place->node};
    }
    for (size_t at = 0; at < topology->nodes.count; at++) {
        const struct hl_numa_node *node = &topology->nodes.items[at];
        struct hl_recorded_node recorded = {(uint32_t)node->number, node->total_bytes / 1024,
                                            node->free_bytes / 1024,
                                            keep_cpus(features, &node->cpus)};
        if (!recorded.cpus || !hl_array_push(&features->nodes, recorded))
            return false;
    }
    return true;
}

static int compare_memory(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_recorded_memory *)left)->start,
                      ((const struct hl_recorded_memory *)right)->start);
}

static bool add_node_memory(struct hl_features *features, struct hl_machine *machine, uint32_t node)
{
    struct hl_string_list names = {0};
    struct hl_arena arena = {0};
    bool done = true;
    hl_machine_list_folder(machine, &names, &arena, HL_ROOT_SYSFS,
                           "devices/system/node/node%" PRIu32, node);
    for (size_t at = 0; done && at < names.count; at++) {
        uint64_t block, size = features->memory_block_size;
        if (hl_starts_with(names.items[at], "memory") &&
            hl_parse_unsigned(hl_span_of(names.items[at] + strlen("memory")), 10, &block))
            done =
                hl_array_push(&features->memory,
                              (struct hl_recorded_memory){block * size, (block + 1) * size, node});
    }
    hl_array_free(&names);
    hl_arena_free(&arena);
    return done;
}

static bool add_memory(struct hl_features *features, struct hl_machine *machine)
{
    struct hl_buffer text = {0};
    bool known =
        hl_machine_read_text(machine, &text, HL_ROOT_SYSFS,
                             "devices/system/memory/block_size_bytes") &&
        hl_parse_unsigned(hl_span_of(hl_buffer_string(&text)), 16, &features->memory_block_size);
    hl_buffer_free(&text);
    for (size_t at = 0; known && at < features->nodes.count; at++) {
        if (!add_node_memory(features, machine, features->nodes.items[at].number))
            return false;
    }
    hl_array_sort(&features->memory, compare_memory);
    return true;
}

/* The kernel gives the build IDs of files, and the vDSO is none. */
static bool add_vdso(struct hl_features *features)
{
    struct hl_elf vdso = {0};
    if (!hl_elf_open_own_vdso(&vdso))
        return true;
    struct hl_recorded_build_id id = {"[vdso]", HL_MODE_USER, UINT32_MAX,
                                      .size = (uint8_t)HL_MIN(vdso.id.size, sizeof(id.bytes))};
    memcpy(id.bytes, vdso.id.bytes, id.size);
    hl_elf_close(&vdso);
    return id.size == 0 || hl_features_add_build_id(features, &id);
}

bool hl_describe_host(struct hl_features *features, struct hl_machine *machine, bool with_memory)
{
    return add_identity(features, machine) && add_vdso(features) && add_pmus(features, machine) &&
           add_topology(features, hl_machine_topology(machine)) &&
           hl_describe_caches(features, machine) && (!with_memory || add_memory(features, machine));
}
