#include "count/literals.h"

#include <math.h>

#include "catalog/pmus.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/topology.h"

/* Whether every thread of each counted core is counted. */
static bool counts_whole_cores(const struct hl_topology *topology, const struct hl_cpu_list *cpus)
{
    for (size_t i = 0; i < topology->cpus.count; i++) {
        const struct hl_cpu_place *other = &topology->cpus.items[i];
        for (size_t j = 0; !hl_cpu_list_has(cpus, other->cpu) && j < cpus->count; j++) {
            const struct hl_cpu_place *counted = hl_topology_place(topology, cpus->items[j]);
            if (counted && counted->core == other->core && counted->die == other->die &&
                counted->socket == other->socket)
                return false;
        }
    }
    return true;
}

static bool has_persistent_memory(struct hl_machine *machine)
{
    struct hl_arena arena = {0};
    struct hl_string_list tables = {0};
    hl_machine_list_folder(machine, &tables, &arena, HL_ROOT_SYSFS, "firmware/acpi/tables");
    bool found = false;
    for (size_t i = 0; i < tables.count; i++)
        found |= strcmp(tables.items[i], "NFIT") == 0;
    hl_array_free(&tables);
    hl_arena_free(&arena);
    return found;
}

/* The issue width that Arm cores report, or 0. */
static uint64_t pipeline_slots(struct hl_machine *machine)
{
    const struct hl_pmu_list *cores = hl_machine_core_pmus(machine);
    const char *text = cores->count > 0 ? hl_pmu_capability(cores->items[0], "slots") : NULL;
    uint64_t slots;
    return text && hl_parse_unsigned(hl_span_of(text), 0, &slots) ? slots : 0;
}

static double unless_zero(uint64_t number)
{
    return number > 0 ? (double)number : NAN;
}

void hl_literals_from_machine(struct hl_metric_context *context, struct hl_machine *machine,
                              const struct hl_cpu_list *cpus)
{
    const struct hl_topology *topology = hl_machine_topology(machine);
    double *literals = context->literals;
    context->cpuid = hl_machine_identity(machine)->cpuid;
    literals[HL_LITERAL_TARGET_CPU] = cpus != NULL;
    literals[HL_LITERAL_CORE_WIDE] = cpus && counts_whole_cores(topology, cpus);
    literals[HL_LITERAL_SMT_ON] = topology->cpus.count > 0 ? (double)topology->smt : NAN;
    literals[HL_LITERAL_HAS_PMEM] = has_persistent_memory(machine);
    literals[HL_LITERAL_NUM_CPUS] = unless_zero(topology->present_cpu_count);
    literals[HL_LITERAL_NUM_CPUS_ONLINE] = unless_zero(topology->cpus.count);
    literals[HL_LITERAL_NUM_CORES] = unless_zero(topology->core_count);
    literals[HL_LITERAL_NUM_DIES] = unless_zero(topology->die_count);
    literals[HL_LITERAL_NUM_PACKAGES] = unless_zero(topology->socket_count);
    literals[HL_LITERAL_SYSTEM_TSC_FREQ] = unless_zero(hl_machine_tsc_frequency(machine));
    literals[HL_LITERAL_SLOTS] = unless_zero(pipeline_slots(machine));
}

static bool has_compatible_pmu(struct hl_machine *machine, const char *compat)
{
    const struct hl_pmu_list *pmus = hl_machine_pmus(machine);
    for (size_t i = 0; i < pmus->count; i++) {
        if (pmus->items[i]->identifier && hl_compat_matches(compat, pmus->items[i]->identifier))
            return true;
    }
    return false;
}

void hl_metric_set_keep_compatible(struct hl_metric_set *set, struct hl_machine *machine)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->metrics.count; i++) {
        const struct hl_metric *metric = &set->metrics.items[i];
        const char *compat = metric->definition.compat;
        if (metric->named || !compat || !*compat || has_compatible_pmu(machine, compat))
            set->metrics.items[kept++] = *metric;
    }
    set->metrics.count = kept;
}
