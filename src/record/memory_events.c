#include "record/memory_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/refusal.h"
#include "record/spe/event.h"
#include "sample/data_source.h"
#include "sample/spe_access.h"

enum { IBS_LATENCY_STEP = 128, IBS_MOST_LATENCY = 2048 };

struct search {
    const struct hl_sampling_request *request;
    struct hl_memory_events *events;
    struct hl_arena *arena;
    struct hl_warnings *notices;
    struct hl_error *error;
};

static bool add(struct search *search, const char *text, bool is_optional)
{
    return (text && hl_array_push(search->events, (struct hl_memory_event){text, is_optional})) ||
           hl_fail_memory(search->error);
}

static bool has_alias(const struct hl_pmu *pmu, const char *name)
{
    return hl_pmu_alias(pmu, hl_span_of(name)) != NULL;
}

static bool has_term(const struct hl_pmu *pmu, const char *name)
{
    return hl_pmu_format(pmu, hl_span_of(name)) != NULL;
}

static void note_ignored(struct search *search, bool given, const char *option,
                         const struct hl_pmu *pmu)
{
    if (given)
        hl_warn(search->notices, "%s is ignored: the PMU %s has no such filter", option, pmu->name);
}

/* Intel's PEBS has a latency filter and is precise. POWER's marked instructions have neither. */
static bool add_loads(struct search *search, const struct hl_pmu *pmu)
{
    const struct hl_sampling_request *request = search->request;
    if (!has_term(pmu, "ldlat")) {
        note_ignored(search, request->has_least_latency, "--ldlat", pmu);
        return add(search, hl_arena_format(search->arena, "%s/mem-loads/", pmu->name), false);
    }
    uint64_t latency = request->has_least_latency ? request->least_latency : HL_USUAL_LEAST_LATENCY;
    const char *loads =
        hl_arena_format(search->arena, "%s/mem-loads,ldlat=%" PRIu64 "/", pmu->name, latency);
    if (loads && has_alias(pmu, "mem-loads-aux"))
        return add(search,
                   hl_arena_format(search->arena, "{%s/mem-loads-aux/,%s}:P", pmu->name, loads),
                   false);
    return add(search, loads ? hl_arena_format(search->arena, "%sP", loads) : NULL, false);
}

static bool add_core_events(struct search *search, const struct hl_pmu *pmu)
{
    unsigned directions =
        search->request->directions ? search->request->directions : HL_OP_LOAD | HL_OP_STORE;
    bool loads = has_alias(pmu, "mem-loads"), stores = has_alias(pmu, "mem-stores");
    note_ignored(search, loads && search->request->l3_misses_only, "--l3missonly", pmu);
    if (loads && (directions & HL_OP_LOAD) && !add_loads(search, pmu))
        return false;
    if (loads && !stores && (directions & HL_OP_STORE))
        hl_warn(search->notices, "only loads are sampled: the PMU %s has no store event",
                pmu->name);
    if (!stores || !(directions & HL_OP_STORE))
        return true;
    return add(search,
               hl_arena_format(search->arena, "%s/mem-stores/%s", pmu->name,
                               has_term(pmu, "ldlat") ? "P" : ""),
               loads && (directions & HL_OP_LOAD));
}

static bool add_ibs(struct search *search, const struct hl_pmu *pmu)
{
    const struct hl_sampling_request *request = search->request;
    uint64_t latency = has_term(pmu, "ldlat") ? request->least_latency : 0;
    bool misses = request->l3_misses_only && has_term(pmu, "l3missonly");
    if (latency != 0 && (latency < IBS_LATENCY_STEP || latency > IBS_MOST_LATENCY))
        return hl_fail(search->error, HL_ERROR_USAGE,
                       "--ldlat on this CPU is 0, or from %d to %d cycles", IBS_LATENCY_STEP,
                       IBS_MOST_LATENCY);
    note_ignored(search, request->least_latency > 0 && latency == 0, "--ldlat", pmu);
    note_ignored(search, request->l3_misses_only && !misses, "--l3missonly", pmu);
    if (request->directions == HL_OP_LOAD || request->directions == HL_OP_STORE)
        hl_warn(search->notices,
                "IBS samples loads and stores together; `report --type` picks one");

    if (latency != 0 && !misses)
        hl_warn(
            search->notices,
            "with --ldlat, the kernel may keep only loads that also miss L3, as it does on Zen 5");
    if (misses)
        hl_warn(
            search->notices,
            "--l3missonly drops samples after they are counted, so periods understate the work");

    char filter[sizeof("ldlat=18446744073709551615,")] = "";
    if (latency != 0)
        snprintf(filter, sizeof(filter), "ldlat=%" PRIu64 "%s", latency, misses ? "," : "");
    return add(
        search,
        hl_arena_format(search->arena, "%s/%s%s/", pmu->name, filter, misses ? "l3missonly=1" : ""),
        false);
}

/* Each kind of core has a PMU of its own. */
static bool add_spe(struct search *search)
{
    const struct hl_sampling_request *request = search->request;
    const struct hl_string_list *names = hl_machine_pmu_names(request->machine);
    for (size_t at = 0; at < names->count; at++) {
        const struct hl_pmu *pmu =
            hl_is_spe_pmu(names->items[at])
                ? hl_machine_pmu(request->machine, hl_span_of(names->items[at]))
                : NULL;
        if (pmu &&
            !add(search, hl_spe_event_text(pmu, request, search->arena, search->notices), false))
            return false;
    }
    return true;
}

static bool explain_absence(const struct search *search)
{
    struct hl_machine *machine = search->request->machine;
    struct hl_refusal refusal;
    if (hl_explain_missing_pmu(machine, &refusal))
        return hl_fail(search->error, HL_ERROR_UNSUPPORTED, "%s", refusal.reason);
    if (hl_machine_midr(machine, 0))
        return hl_fail(
            search->error, HL_ERROR_UNSUPPORTED,
            "there is no event that samples memory accesses: Arm SPE needs bare metal, a "
            "core and firmware that have it, the module arm_spe_pmu, and KPTI off");
    return hl_fail(search->error, HL_ERROR_UNSUPPORTED, "%s no event that samples %s",
                   hl_machine_identity(machine)->is_guest ? "the hypervisor passes on a PMU with"
                                                          : "this CPU's PMU has",
                   search->request->directions == HL_OP_STORE ? "stores" : "memory accesses");
}

bool hl_find_memory_events(const struct hl_sampling_request *request,
                           struct hl_memory_events *events, struct hl_arena *arena,
                           struct hl_warnings *notices, struct hl_error *error)
{
    struct search search = {request, events, arena, notices, error};
    const struct hl_pmu *ibs = hl_machine_pmu(request->machine, hl_span_of("ibs_op"));
    if (ibs)
        return add_ibs(&search, ibs);
    if (!add_spe(&search))
        return false;
    if (events->count > 0)
        return true;

    const struct hl_pmu_list *cores = hl_machine_core_pmus(request->machine);
    for (size_t at = 0; at < cores->count; at++) {
        size_t before = events->count;
        if (!add_core_events(&search, cores->items[at]))
            return false;
        if (cores->count > 1 && events->count == before)
            hl_warn(notices, "the cores of the PMU %s are not sampled: it has no memory event",
                    cores->items[at]->name);
    }
    return events->count > 0 || explain_absence(&search);
}
