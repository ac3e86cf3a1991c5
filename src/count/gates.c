#include "count/gates.h"

#include "count/state.h"

/* Opening may have added ":u" to the name that was asked for. */
static bool has_name(const struct hl_counters *counters, size_t counter, struct hl_span name)
{
    size_t event = counters->states.items[counter].event;
    return hl_span_is(name, counters->list.items[counter].name) ||
           hl_span_is(name, counters->plan->events.items[event].name);
}

static bool has_event(const struct hl_counters *counters, struct hl_span name)
{
    for (size_t counter = 0; counter < counters->list.count; counter++) {
        if (has_name(counters, counter, name))
            return true;
    }
    return false;
}

/* What was counted so far passes the gates as they were. */
static bool settle(struct hl_counters *counters, struct hl_error *error)
{
    while (counters->gated.count < counters->open.count) {
        if (!hl_array_push(&counters->gated, (struct hl_raw_count){0}))
            return hl_fail_memory(error);
    }
    return hl_counters_read(counters, error) != NULL;
}

static void set_all_gates(struct hl_counters *counters, bool on)
{
    for (size_t at = 0; at < counters->open.count; at++)
        counters->open.items[at].is_off = !on;
}

static void set_gates(struct hl_counters *counters, size_t counter, bool on)
{
    for (size_t at = 0; at < counters->open.count; at++) {
        if (counters->open.items[at].counter == counters->states.items[counter].source)
            counters->open.items[at].is_off = !on;
    }
}

static bool is_any_on(const struct hl_counters *counters)
{
    for (size_t at = 0; at < counters->open.count; at++) {
        if (!counters->open.items[at].is_off)
            return true;
    }
    return false;
}

bool hl_switch_event(struct hl_counters *counters, struct hl_span name, bool on,
                     struct hl_error *error)
{
    if (!has_event(counters, name))
        return hl_fail(error, HL_ERROR_NOT_FOUND, "no event is named '%.*s'",
                       HL_SPAN_ARGUMENTS(name));
    if (!settle(counters, error))
        return false;
    if (!counters->is_running)
        set_all_gates(counters, false);
    for (size_t counter = 0; counter < counters->list.count; counter++) {
        if (has_name(counters, counter, name))
            set_gates(counters, counter, on);
    }
    return (is_any_on(counters) ? hl_counters_start : hl_counters_stop)(counters, error);
}

bool hl_switch_all_events(struct hl_counters *counters, bool on, struct hl_error *error)
{
    if (!on)
        return hl_counters_stop(counters, error);
    if (counters->gated.count > 0 && !hl_counters_read(counters, error))
        return false;
    set_all_gates(counters, true);
    return hl_counters_start(counters, error);
}
