#include "record/choice.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <time.h>

#include "machine/pmu.h"
#include "machine/policy.h"
#include "machine/refusal.h"
#include "perfdata/extension.h"
#include "record/call_graph.h"
#include "record/memory_events.h"
#include "record/pebs.h"
#include "record/spe/event.h"
#include "record/timer/fault_time.h"
#include "record/timer/recent_faults.h"
#include "record/timer/timer.h"
#include "sample/data_source.h"
#include "sample/ibs.h"
#include "sample/spe_access.h"

enum { IBS_PERIOD_STEP = 16, IBS_OP_LEAST_PERIOD = 144 };

static bool is_software(const struct hl_perf_attr *attr, enum hl_software_config config)
{
    return attr->type == HL_TYPE_SOFTWARE && attr->config == config;
}

static bool is_page_fault(const struct hl_perf_attr *attr)
{
    return is_software(attr, HL_SOFTWARE_PAGE_FAULTS) ||
           is_software(attr, HL_SOFTWARE_MINOR_FAULTS) ||
           is_software(attr, HL_SOFTWARE_MAJOR_FAULTS);
}

static uint64_t fields_of(const struct hl_chosen_event *chosen, const struct hl_event *event,
                          const struct hl_sampling_request *request)
{
    const struct hl_perf_attr *attr = &chosen->attr;
    uint64_t fields = HL_RECORD_ID_FIELDS | HL_SAMPLE_IP | HL_SAMPLE_PERIOD |
                      (request->code_page_sizes ? HL_SAMPLE_CODE_PAGE_SIZE : 0);
    uint64_t address = HL_SAMPLE_ADDR | (request->physical_addresses ? HL_SAMPLE_PHYS_ADDR : 0) |
                       (request->page_sizes ? HL_SAMPLE_DATA_PAGE_SIZE : 0);
    uint64_t access = address | HL_SAMPLE_DATA_SRC | HL_SAMPLE_WEIGHT_STRUCT;
    enum hl_ibs_unit ibs = hl_ibs_unit_of_pmu(event->pmu);
    if (chosen->is_timer)
        return fields | HL_SAMPLE_REGS_USER;
    if (ibs != HL_IBS_NONE)
        return fields | HL_SAMPLE_RAW | (ibs == HL_IBS_OP ? access : 0);
    if (is_page_fault(attr) || event->kind == HL_EVENT_BREAKPOINT)
        return fields | address;
    if (event->kind != HL_EVENT_CORE)
        return fields;
    if (hl_machine_errata(request->machine) & HL_ERRATUM(UNMARKED_ADDRESS_IS_STALE))
        return fields | (hl_is_marked_event(attr) ? access : 0);
    if (attr->precise_ip == 0)
        return fields;
    /* Samples with a data source are weighed by latency, so events of other things get none. */
    return fields | (hl_pebs_kind_of_event(event, request) != HL_PEBS_OTHER ? access : address);
}

static void set_rate(struct hl_choice *choice, struct hl_chosen_event *chosen,
                     const struct hl_event *event, const struct hl_sampling_request *request,
                     bool takes_all)
{
    struct hl_perf_attr *attr = &chosen->attr;
    uint64_t usual = chosen->is_timer ? HL_USUAL_TIMER_FREQUENCY : HL_USUAL_FREQUENCY;
    if (!(event->requests & HL_REQUEST_PERIOD)) {
        bool is_rare = is_page_fault(attr) || event->kind == HL_EVENT_TRACEPOINT ||
                       event->kind == HL_EVENT_BREAKPOINT;
        uint64_t period =
            takes_all || (is_rare && !request->period && !request->frequency) ? 1 : request->period;
        attr->freq = period == 0;
        attr->sample_period = period ? period : request->frequency ? request->frequency : usual;
    }
    /* The kernel would round it, and the file would then give a period that was not used. */
    if (!attr->freq && hl_ibs_unit_of_pmu(event->pmu) != HL_IBS_NONE)
        attr->sample_period -= attr->sample_period % IBS_PERIOD_STEP;
    /* Asked for its period, the kernel would sample a software event at every occurrence. */
    if (!attr->freq)
        attr->sample_type &= ~(uint64_t)HL_SAMPLE_PERIOD;
    uint64_t most = hl_machine_policy(request->machine)->most_samples_per_second;
    if (attr->freq && most > 0 && attr->sample_freq > most) {
        attr->sample_freq = most;
        hl_warn(&choice->notices,
                "the rate is lowered to %" PRIu64
                " Hz, which kernel.perf_event_max_sample_rate allows",
                most);
    }
}

/* It doubles the size of a sample, which at higher rates would overflow the smallest rings. */
static void add_stack(struct hl_perf_attr *attr)
{
    enum { MOST_HERTZ = 8000 };
    if (attr->freq ? attr->sample_freq > MOST_HERTZ : attr->sample_period < 1000000000 / MOST_HERTZ)
        return;
    attr->sample_type |= HL_SAMPLE_STACK_USER;
    attr->sample_stack_user = HL_TIMER_STACK_BYTES;
}

static void use_software_filter(struct hl_chosen_event *event)
{
    *hl_perf_attr_config(&event->attr, event->software_filter.word) |= event->software_filter.mask;
}

void hl_chosen_leave_out_kernel(struct hl_chosen_event *event)
{
    event->attr.exclude_kernel = event->attr.exclude_hv = 1;
    event->may_leave_out_kernel = false;
    use_software_filter(event);
}

static void set_privilege(struct hl_chosen_event *chosen, const struct hl_event *event,
                          const struct hl_sampling_request *request)
{
    /* AMD's driver hands precise core events on to IBS. */
    bool is_handed_on = event->kind == HL_EVENT_CORE && chosen->attr.precise_ip > 0;
    const struct hl_pmu *pmu =
        hl_machine_pmu(request->machine, hl_span_of(is_handed_on ? "ibs_op" : event->pmu));
    const struct hl_pmu_format *filter = pmu ? hl_pmu_format(pmu, hl_span_of("swfilt")) : NULL;
    if (filter)
        chosen->software_filter = *filter;
    /* IBS refuses to leave guests out, while a PMU that is lent to guests insists on it. */
    if (!(event->requests & HL_REQUEST_GUEST_OR_HOST)) {
        chosen->attr.exclude_guest = 0;
        chosen->may_leave_out_guests = event->kind == HL_EVENT_CORE;
    }

    const struct hl_policy *policy = hl_machine_policy(request->machine);
    if (!(event->requests & HL_REQUEST_PRIVILEGE)) {
        chosen->attr.exclude_user = request->kernel_only;
        chosen->may_leave_out_kernel = !request->kernel_only && event->kind != HL_EVENT_TRACEPOINT;
    }
    /* SPE's packets are stored as they come, so the kernel's cannot be dropped later. */
    bool keeps_packets = request->is_anonymous && hl_starts_with(event->pmu, "arm_spe");
    if (chosen->may_leave_out_kernel &&
        (request->user_only || keeps_packets ||
         (policy->has_perf_events && !hl_policy_allows_kernel(policy))))
        hl_chosen_leave_out_kernel(chosen);
    if (chosen->attr.exclude_user || chosen->attr.exclude_kernel)
        use_software_filter(chosen);
}

static bool check_event(const struct hl_event *event, const struct hl_sampling_request *request,
                        struct hl_error *error)
{
    struct hl_refusal refusal;
    if (event->kind == HL_EVENT_TOOL || event->kind == HL_EVENT_UNCORE)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "%s can be counted but not sampled; use `hwlens stat`", event->name);
    if (event->requests & HL_REQUEST_SAMPLE_READ)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "cannot sample %s: hwlens reads leader sampling (:S), but does not record "
                       "it; leave the S out to sample each event",
                       event->name);
    if (hl_ibs_unit_of_pmu(event->pmu) == HL_IBS_OP && request->period > 0 &&
        request->period < IBS_OP_LEAST_PERIOD)
        return hl_fail(error, HL_ERROR_USAGE, "IBS needs a period (-c) of at least %d",
                       IBS_OP_LEAST_PERIOD);
    if (event->type_known && event->config_known &&
        (event->pmu_present || event->kind != HL_EVENT_CORE))
        return true;
    if (hl_explain_missing_pmu(request->machine, &refusal))
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "cannot sample %s: %s; without -e, hwlens samples what it can", event->name,
                       refusal.reason);
    return hl_fail(error, HL_ERROR_UNSUPPORTED, "cannot sample %s: this machine lacks the PMU %s",
                   event->name, event->pmu);
}

static struct hl_chosen_event adapt(struct hl_choice *choice, const struct hl_event *event,
                                    const struct hl_sampling_request *request, bool takes_all)
{
    struct hl_error ignored;
    struct hl_chosen_event chosen = {
        .name = hl_arena_string(&choice->arena, event->name),
        .pmu = hl_arena_string(&choice->arena, event->pmu),
        .attr = event->attr,
        .least_precise = event->attr.precise_ip,
        .needs_counter = event->kind == HL_EVENT_CORE,
        .is_timer =
            is_software(&event->attr, HL_SOFTWARE_CPU_CLOCK) && hl_timer_available(&ignored),
    };
    struct hl_perf_attr *attr = &chosen.attr;
    hl_set_precision(&chosen, event, request);
    attr->sample_type = fields_of(&chosen, event, request);
    attr->sample_regs_user = chosen.is_timer ? hl_timer_register_mask() : 0;
    attr->exclude_idle |= chosen.is_timer;
    attr->read_format = HL_READ_TIME_ENABLED | HL_READ_TIME_RUNNING | HL_READ_LOST;
    attr->sample_id_all = attr->use_clockid = attr->inherit = 1;
    attr->clockid = CLOCK_MONOTONIC_RAW;
    if (event->call_graph || (event->requests & HL_REQUEST_INHERIT))
        hl_warn(&choice->notices, "the terms call-graph and inherit are ignored: -g records "
                                  "callers, and children are always followed");
    set_rate(choice, &chosen, event, request, takes_all);
    if (chosen.is_timer)
        add_stack(attr);
    hl_ask_for_callers(&chosen, request);
    set_privilege(&chosen, event, request);
    if (hl_is_spe_pmu(chosen.pmu))
        hl_adapt_to_spe(&chosen, request, &choice->notices);
    return chosen;
}

static bool add_event(struct hl_choice *choice, const struct hl_sampling_request *request,
                      const struct hl_event *event, size_t leader, bool is_optional,
                      struct hl_error *error)
{
    bool is_extra = request->first_touch && is_page_fault(&event->attr);
    struct hl_chosen_event chosen = adapt(choice, event, request, is_extra);
    chosen.leader = leader;
    chosen.is_optional = is_optional;
    bool done = check_event(event, request, error) &&
                (!event->cpus || hl_cpu_list_parse(&chosen.cpus, hl_span_of(event->cpus), error)) &&
                ((chosen.name && chosen.pmu && hl_array_push(&choice->events, chosen)) ||
                 hl_fail_memory(error));
    if (!done)
        hl_array_free(&chosen.cpus);
    return done;
}

static bool add_auxiliary_event(struct hl_choice *choice, const struct hl_sampling_request *request,
                                const char *pmu, struct hl_error *error)
{
    struct hl_event_list list = {0};
    const char *text = hl_arena_format(&choice->arena, "%s/mem-loads-aux/P", pmu);
    bool done = (text || hl_fail_memory(error)) &&
                hl_encode(request->encoder, text, &list, error) &&
                add_event(choice, request, list.events.items, choice->events.count, false, error);
    hl_event_list_free(&list);
    return done;
}

static bool add_events(struct hl_choice *choice, const struct hl_sampling_request *request,
                       const char *text, bool is_optional, struct hl_error *error)
{
    struct hl_event_list list = {0};
    bool done = hl_encode(request->encoder, text, &list, error);
    /* The members of a group follow their leader. */
    for (size_t at = 0, leader = 0; done && at < list.events.count; at++) {
        const struct hl_event *event = &list.events.items[at];
        if (event->leader == at) {
            leader = choice->events.count;
            const char *pmu = hl_pmu_lacking_auxiliary_event(&list, at, request);
            done = !pmu || add_auxiliary_event(choice, request, pmu, error);
        }
        done = done && add_event(choice, request, event, leader, is_optional, error);
    }
    hl_event_list_free(&list);
    return done;
}

static bool add_hardware(struct hl_choice *choice, const struct hl_sampling_request *request,
                         struct hl_error *error)
{
    struct hl_memory_events events = {0};
    bool done = hl_find_memory_events(request, &events, &choice->arena, &choice->notices, error);
    for (size_t at = 0; done && at < events.count; at++)
        done =
            add_events(choice, request, events.items[at].text, events.items[at].is_optional, error);
    hl_array_free(&events);
    return done;
}

static void note_unused_options(struct hl_choice *choice, const struct hl_sampling_request *request)
{
    bool is_timer = choice->source == HL_SAMPLING_TIMER;
    if (request->has_least_latency || request->l3_misses_only)
        hl_warn(&choice->notices,
                "--ldlat and --l3missonly are ignored: they filter the hardware's memory events");
    if (is_timer && (request->physical_addresses || request->page_sizes))
        hl_warn(
            &choice->notices,
            "the timer has no physical addresses or page sizes: they take the hardware's sampling");
    if (is_timer && (request->directions == HL_OP_LOAD || request->directions == HL_OP_STORE))
        hl_warn(&choice->notices,
                "the timer samples loads and stores together; `report --type` picks one");
}

static bool add_source(struct hl_choice *choice, const struct hl_sampling_request *request,
                       struct hl_error *error)
{
    if (choice->source == HL_SAMPLING_HARDWARE)
        return add_hardware(choice, request, error);
    note_unused_options(choice, request);
    if (choice->source == HL_SAMPLING_TIMER)
        return hl_timer_available(error) && add_events(choice, request, "cpu-clock", false, error);
    if (choice->source == HL_SAMPLING_PAGE_FAULTS)
        return add_events(choice, request, "page-faults", false, error);
    for (size_t at = 0; at < request->events.count; at++) {
        if (!add_events(choice, request, request->events.items[at], false, error))
            return false;
    }
    return true;
}

static bool add_fault_event(struct hl_choice *choice, const struct hl_sampling_request *request,
                            enum hl_event_role role, struct hl_error *error)
{
    static const uint64_t periods[HL_ROLE_FAULT_PLACE + 1] = {
        [HL_ROLE_FAULT_START] = HL_FAULT_START_PERIOD,
        [HL_ROLE_FAULT_END] = HL_FAULT_END_PERIOD,
        [HL_ROLE_FAULT_CALLERS] = HL_FAULT_CALLERS_PERIOD};
    bool is_end = role == HL_ROLE_FAULT_END || role == HL_ROLE_FAULT_CALLERS;
    struct hl_sampling_request plain = {
        .machine = request->machine,
        .encoder = request->encoder,
        .period = periods[role],
        .frequency = role == HL_ROLE_FAULT_PLACE ? HL_RECENT_FAULT_FREQUENCY : 0,
        .page_sizes = is_end,
        .user_only = true,
        .call_chains = role == HL_ROLE_FAULT_CALLERS,
        .only_frame_pointers = request->only_frame_pointers,
        .stack_bytes = choice->events.items[0].attr.sample_stack_user,
    };
    if (!add_events(choice, &plain, is_end ? "minor-faults" : "page-faults", true, error))
        return false;
    choice->events.items[choice->events.count - 1].role = role;
    return true;
}

/* Where the timer may tick in the kernel, it measures the faults by itself. */
static bool add_fault_events(struct hl_choice *choice, const struct hl_sampling_request *request,
                             struct hl_error *error)
{
    const struct hl_perf_attr *timer = &choice->events.items[0].attr;
    if (!timer->exclude_kernel)
        return timer->exclude_user || hl_timer_sees_faults() ||
               add_fault_event(choice, request, HL_ROLE_FAULT_PLACE, error);
    return request->user_only || (add_fault_event(choice, request, HL_ROLE_FAULT_START, error) &&
                                  add_fault_event(choice, request, HL_ROLE_FAULT_END, error) &&
                                  (!request->call_chains ||
                                   add_fault_event(choice, request, HL_ROLE_FAULT_CALLERS, error)));
}

bool hl_choose(struct hl_choice *choice, const struct hl_sampling_request *request,
               enum hl_sampling_source source, struct hl_error *error)
{
    choice->source = source;
    if (!add_source(choice, request, error))
        return false;
    bool has_faults = false;
    for (size_t at = 0; at < choice->events.count; at++) {
        has_faults |= is_page_fault(&choice->events.items[at].attr);
        /* Readers take decoded accesses only from a recording that names the timer. */
        if (choice->events.items[at].is_timer)
            choice->source = HL_SAMPLING_TIMER;
    }
    if (request->first_touch && !has_faults &&
        !add_events(choice, request, "page-faults", false, error))
        return false;
    hl_allow_large_pebs(choice, request);
    return source != HL_SAMPLING_TIMER || add_fault_events(choice, request, error);
}

void hl_choice_free(struct hl_choice *choice)
{
    for (size_t at = 0; at < choice->events.count; at++)
        hl_array_free(&choice->events.items[at].cpus);
    hl_array_free(&choice->events);
    hl_warnings_free(&choice->notices);
    hl_arena_free(&choice->arena);
    *choice = (struct hl_choice){0};
}

const char *hl_sampling_source_name(enum hl_sampling_source source)
{
    static const char *const names[] = {
        [HL_SAMPLING_BEST] = "auto",
        [HL_SAMPLING_HARDWARE] = HL_SAMPLED_BY_HARDWARE,
        [HL_SAMPLING_TIMER] = HL_SAMPLED_BY_TIMER,
        [HL_SAMPLING_PAGE_FAULTS] = HL_SAMPLED_BY_PAGE_FAULTS,
        [HL_SAMPLING_EVENTS] = HL_SAMPLED_BY_EVENTS,
    };
    return names[source];
}

bool hl_sampling_source_parse(const char *name, enum hl_sampling_source *source,
                              struct hl_error *error)
{
    for (*source = HL_SAMPLING_BEST; *source < HL_SAMPLING_EVENTS; ++*source) {
        if (hl_equal_ignoring_case(name, hl_sampling_source_name(*source)))
            return true;
    }
    return hl_fail(error, HL_ERROR_USAGE, "'%s' is not hardware, timer, page-faults or auto", name);
}
