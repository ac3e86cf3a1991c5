#include "browse/presence.h"

#include <string.h>

#include "catalog/pmus.h"
#include "event/target.h"
#include "machine/policy.h"

/* Above this, distributions' kernels let ordinary users open nothing. */
#define HIGHEST_USABLE_PARANOID 2

static bool is_generic(const char *table_pmu)
{
    return strcmp(table_pmu, "hardware") == 0 || strcmp(table_pmu, "hw_cache") == 0;
}

const struct hl_pmu *hl_present_pmu(const struct hl_query *query, const char *table_pmu,
                                    const char *compat)
{
    if (hl_encoder_is_foreign(query->encoder))
        return NULL;
    if (!*table_pmu || is_generic(table_pmu)) {
        const struct hl_pmu_list *cores = hl_machine_core_pmus(query->machine);
        return cores->count > 0 ? cores->items[0] : NULL;
    }
    const struct hl_string_list *names = hl_machine_pmu_names(query->machine);
    for (size_t i = 0; i < names->count; i++) {
        struct hl_span name = hl_span_of(names->items[i]);
        const struct hl_pmu *pmu =
            hl_pmu_name_matches(table_pmu, name) ? hl_machine_pmu(query->machine, name) : NULL;
        if (pmu && (!*compat || hl_compat_matches(compat, pmu->identifier)))
            return pmu;
    }
    return NULL;
}

const char *hl_obstacle_on_pmu(const struct hl_query *query, bool is_present, bool is_uncore)
{
    if (!is_present)
        return hl_encoder_is_foreign(query->encoder) ? "this machine has another CPU"
                                                     : "this machine does not have the PMU";
    if (!hl_machine_is_host(query->machine))
        return NULL;
    const struct hl_policy *policy = hl_machine_policy(query->machine);
    if (!policy->has_perf_events)
        return "this kernel has no perf events";
    bool allowed = is_uncore ? hl_policy_allows_all_cpus(policy)
                             : policy->privileged || policy->paranoid <= HIGHEST_USABLE_PARANOID;
    return allowed ? NULL : "kernel.perf_event_paranoid forbids it to this user";
}

/* Nothing but trying tells which generic events a driver maps. */
static bool opens_generic(struct hl_machine *machine, const struct hl_catalog_event *entry)
{
    struct hl_perf_attr attr = {
        .type = strcmp(entry->pmu, "hardware") == 0 ? HL_TYPE_HARDWARE : HL_TYPE_HW_CACHE,
        .size = sizeof(attr),
        .config = entry->term_count > 0 ? entry->terms[0].value : 0,
        .disabled = 1,
        .exclude_kernel = !hl_policy_allows_kernel(hl_machine_policy(machine)),
    };
    int descriptor = hl_machine_open_event(machine, &attr, (struct hl_attachment){0, -1}, -1);
    if (descriptor >= 0)
        hl_machine_close_event(machine, descriptor);
    return descriptor >= 0;
}

/* An Arm core's driver names in sysfs exactly those architectural events that the core has. */
static bool is_missing_on_arm(const struct hl_catalog_event *entry, const struct hl_pmu *pmu)
{
    return !entry->imported && strcmp(entry->topic, "architectural") == 0 &&
           hl_pmu_aliases(pmu)->count > 0 && !hl_pmu_alias(pmu, hl_span_of(entry->name));
}

const char *hl_obstacle_to_entry(const struct hl_query *query, const struct hl_catalog_event *entry,
                                 const struct hl_pmu *pmu)
{
    if (strcmp(entry->pmu, "tool") == 0)
        return NULL;
    if (strcmp(entry->pmu, "software") == 0)
        return hl_obstacle_on_pmu(query, true, false);
    const char *obstacle = hl_obstacle_on_pmu(query, pmu != NULL, pmu && pmu->is_uncore);
    if (obstacle || !pmu)
        return obstacle;
    if (is_generic(entry->pmu) && hl_machine_is_host(query->machine) &&
        !opens_generic(query->machine, entry))
        return "the kernel refused to open it";
    return is_missing_on_arm(entry, pmu) ? "the kernel does not list it for this core" : NULL;
}
