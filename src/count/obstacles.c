#include "count/obstacles.h"

#include "count/counters.h"
#include "machine/pmu.h"
#include "machine/policy.h"
#include "metric/plan_rules.h"

enum { SOFTWARE_CGROUP_SWITCHES = 11 };

static bool is_software(const struct hl_event *event, uint64_t config)
{
    return event->kind == HL_EVENT_SOFTWARE && event->attr.config == config;
}

bool hl_event_heeds_privilege(const struct hl_event *event)
{
    return event->kind != HL_EVENT_UNCORE && event->kind != HL_EVENT_OTHER &&
           !is_software(event, PERF_COUNT_SW_TASK_CLOCK) &&
           !is_software(event, PERF_COUNT_SW_CPU_CLOCK);
}

static bool happens_in_kernel(const struct hl_event *event)
{
    return is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           is_software(event, SOFTWARE_CGROUP_SWITCHES);
}

bool hl_refusal_is_denial(const struct hl_refusal *refusal)
{
    return refusal->cause == HL_REFUSAL_PARANOID || refusal->cause == HL_REFUSAL_NOT_OWNER ||
           refusal->cause == HL_REFUSAL_SECCOMP || refusal->cause == HL_REFUSAL_SECURITY_POLICY ||
           refusal->cause == HL_REFUSAL_NO_PERF_EVENTS;
}

void hl_counter_refused(struct hl_counters *counters, size_t counter,
                        const struct hl_refusal *refusal)
{
    const char **missing = &counters->states.items[counter].missing;
    bool lacks_pmu = refusal->cause == HL_REFUSAL_NO_PMU || refusal->cause == HL_REFUSAL_HIDDEN_PMU;
    if (lacks_pmu || hl_refusal_is_denial(refusal)) {
        *missing = lacks_pmu ? "needs a PMU" : "not permitted";
        hl_warn(&counters->warnings, "%s; %s", refusal->reason, refusal->remedy);
        return;
    }
    *missing = hl_arena_format(&counters->arena, "%s%s%s", refusal->reason,
                               refusal->remedy[0] ? "; " : "", refusal->remedy);
    if (!*missing)
        *missing = "the kernel refuses it";
}

bool hl_counter_leave_out_kernel(struct hl_counters *counters, size_t counter)
{
    const struct hl_event *event = hl_counter_unit(counters, counter, 0);
    counters->states.items[counter].user_only = true;
    if (!hl_event_heeds_privilege(event))
        return true;
    hl_warn(&counters->warnings,
            "only user space is counted, since kernel.perf_event_paranoid is %d; for the kernel "
            "too, run 'sudo sysctl kernel.perf_event_paranoid=1', or run as root",
            hl_machine_policy(counters->machine)->paranoid);
    if (!happens_in_kernel(event))
        return hl_counter_add_modifier(counters, counter, 'u');
    /* It would open, and count zero whatever happened. */
    counters->states.items[counter].missing = "happens in the kernel, which is not counted";
    return true;
}

static void explain_absent_pmu(struct hl_counters *counters, size_t counter)
{
    struct hl_counter_state *state = &counters->states.items[counter];
    const char *pmu = counters->plan->events.items[state->event].pmu;
    struct hl_refusal refusal;
    if (hl_explain_missing_pmu(counters->machine, &refusal)) {
        hl_counter_refused(counters, counter, &refusal);
    } else if (counters->flags & HL_COUNT_FOREIGN_MODEL) {
        state->missing = "an event of another CPU";
        hl_warn(&counters->warnings,
                "this machine's CPU is not the model that was named, so that "
                "model's events are not counted; stat --plan shows their groups");
    } else {
        state->missing = "its PMU is not on this machine";
        hl_warn(&counters->warnings,
                "this machine has no PMU named %s: its driver may not be loaded, or a hypervisor "
                "may hide it",
                pmu);
    }
}

/* The number of a PMU that is absent may be another's here, so such an event is never tried. */
static bool can_be_tried(const struct hl_event *event)
{
    bool needs_pmu = event->kind == HL_EVENT_CORE || event->kind == HL_EVENT_UNCORE ||
                     event->kind == HL_EVENT_OTHER;
    return event->type_known && event->config_known &&
           (event->pmu_present || !needs_pmu || hl_event_is_generic(event));
}

/* Whether a cpu= term confines it further than its PMU does. */
static bool names_cpus(struct hl_machine *machine, const struct hl_event *event)
{
    if (!event->cpus)
        return false;
    const struct hl_pmu *pmu = hl_machine_pmu(machine, hl_span_of(event->pmu));
    struct hl_cpu_list cpus = {0};
    struct hl_error error;
    bool fewer = pmu && hl_cpu_list_parse(&cpus, hl_span_of(event->cpus), &error) &&
                 cpus.count != pmu->cpus.count;
    hl_array_free(&cpus);
    return fewer;
}

void hl_counter_check(struct hl_counters *counters, size_t counter, const struct hl_target *target)
{
    struct hl_counter_state *state = &counters->states.items[counter];
    const struct hl_event *event = hl_counter_unit(counters, counter, 0);
    if (!can_be_tried(event))
        explain_absent_pmu(counters, counter);
    else if (event->kind != HL_EVENT_UNCORE && !hl_target_is_cpus(target) &&
             names_cpus(counters->machine, event))
        state->missing = "the cpu= term needs -a or -C";
    else if (event->kind != HL_EVENT_UNCORE)
        return;
    else if (target->cgroup_descriptors.count > 0 || target->breakdown == HL_BREAKDOWN_THREAD)
        state->missing = "an uncore unit cannot tell cgroups or threads apart";
    else if (!hl_target_is_cpus(target))
        state->note = "counts the whole machine";
}
