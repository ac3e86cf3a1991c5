#include "record/pebs.h"

enum { MOST_PRECISE = 3 };

static bool has_code_of_alias(const struct hl_event *event, const char *alias,
                              struct hl_encoder *encoder)
{
    struct hl_buffer text = {0};
    struct hl_event_list list = {0};
    struct hl_error ignored;
    hl_buffer_format(&text, "%s/%s/", event->pmu, alias);
    bool is_same = hl_encode(encoder, hl_buffer_string(&text), &list, &ignored) &&
                   list.events.items[0].attr.config == event->attr.config;
    hl_event_list_free(&list);
    hl_buffer_free(&text);
    return is_same;
}

/* Only each PMU's aliases tell its sampling events: a P-core's codes count an E-core's divisions.
 */
enum hl_pebs_kind hl_pebs_kind_of_event(const struct hl_event *event,
                                        const struct hl_sampling_request *request)
{
    static const char *const aliases[] = {[HL_PEBS_AUXILIARY] = "mem-loads-aux",
                                          [HL_PEBS_LOAD_SAMPLE] = "mem-loads",
                                          [HL_PEBS_STORE_SAMPLE] = "mem-stores"};
    if (event->kind != HL_EVENT_CORE)
        return HL_PEBS_OTHER;
    const struct hl_pmu *pmu = hl_machine_pmu(request->machine, hl_span_of(event->pmu));
    bool has_pebs = pmu && hl_pmu_format(pmu, hl_span_of("ldlat"));
    for (enum hl_pebs_kind kind = 0; has_pebs && kind < HL_COUNT(aliases); kind++) {
        if (aliases[kind] && hl_pmu_alias(pmu, hl_span_of(aliases[kind])) &&
            has_code_of_alias(event, aliases[kind], request->encoder))
            return kind;
    }
    bool is_access = hl_machine_errata(request->machine) & HL_ERRATUM(PEBS_SOURCE_BY_CODE) &&
                     hl_counts_retired_accesses(&event->attr);
    return is_access ? HL_PEBS_ACCESS : HL_PEBS_OTHER;
}

void hl_set_precision(struct hl_chosen_event *chosen, const struct hl_event *event,
                      const struct hl_sampling_request *request)
{
    enum hl_pebs_kind kind = hl_pebs_kind_of_event(event, request);
    bool needs_precision = kind == HL_PEBS_LOAD_SAMPLE || kind == HL_PEBS_STORE_SAMPLE ||
                           event->only_precise || event->extra_register == HL_EXTRA_LOAD_LATENCY;
    if (!(event->requests & HL_REQUEST_MOST_PRECISE) &&
        !(needs_precision && event->attr.precise_ip == 0))
        return;
    /* Only the first counter gives the top precision, and the store event needs that one. */
    bool yields = kind == HL_PEBS_LOAD_SAMPLE || kind == HL_PEBS_AUXILIARY;
    chosen->attr.precise_ip = yields ? MOST_PRECISE - 1 : MOST_PRECISE;
    chosen->least_precise = needs_precision;
}

const char *hl_pmu_lacking_auxiliary_event(const struct hl_event_list *list, size_t leader,
                                           const struct hl_sampling_request *request)
{
    const struct hl_pmu *of_loads = NULL;
    for (size_t at = leader; at < list->events.count; at++) {
        const struct hl_event *event = &list->events.items[at];
        enum hl_pebs_kind kind =
            event->leader == leader ? hl_pebs_kind_of_event(event, request) : HL_PEBS_OTHER;
        if (kind == HL_PEBS_AUXILIARY)
            return NULL;
        if (kind == HL_PEBS_LOAD_SAMPLE)
            of_loads = hl_machine_pmu(request->machine, hl_span_of(event->pmu));
    }
    return of_loads && hl_pmu_alias(of_loads, hl_span_of("mem-loads-aux")) ? of_loads->name : NULL;
}

void hl_allow_large_pebs(struct hl_choice *choice, const struct hl_sampling_request *request)
{
    bool gains = false;
    for (size_t at = 0; at < choice->events.count; at++)
        gains |= choice->events.items[at].attr.precise_ip && !choice->events.items[at].attr.freq;
    /* Watchpoints are aimed by the latest samples, which must not wait in a buffer. */
    if (!gains || !request->takes_any_clock || request->watching == HL_WATCH_ALWAYS ||
        choice->source == HL_SAMPLING_TIMER ||
        !(hl_machine_errata(request->machine) & HL_ERRATUM(CLOCK_STOPS_LARGE_PEBS)))
        return;
    /* Events that share a ring must share their clock. */
    for (size_t at = 0; at < choice->events.count; at++) {
        choice->events.items[at].attr.use_clockid = 0;
        choice->events.items[at].attr.clockid = 0;
    }
}
