/* Listing a plan's counters, and reading them once they are open. Opening is in open.c. */
#include "count/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "count/own_thread.h"
#include "count/state.h"

static size_t find_source(const struct hl_counters *counters, size_t event, size_t group)
{
    const struct hl_plan_event *events = counters->plan->events.items;
    for (size_t i = 0; group != HL_NO_INDEX && i < counters->states.count; i++) {
        const struct hl_counter_state *other = &counters->states.items[i];
        if (other->group == group && events[other->event].original == events[event].original)
            return i;
    }
    return counters->states.count;
}

static bool add_counter(struct hl_counters *counters, size_t event, size_t group)
{
    const struct hl_plan_event *planned = &counters->plan->events.items[event];
    const struct hl_event *unit = hl_plan_unit(counters->plan, event, 0);
    struct hl_counter counter = {
        .name = planned->name,
        .pmu = planned->pmu,
        .unit = unit && unit->unit[0] ? unit->unit : NULL,
        .scale = unit ? unit->scale : 0,
        .group = group == HL_NO_INDEX ? 0 : (uint32_t)group + 1,
    };
    struct hl_counter_state state = {
        .event = event,
        .group = group,
        .source = find_source(counters, event, group),
        .missing = planned->problem,
    };
    if (unit && (unit->requests & HL_REQUEST_RETIRE_LATENCY))
        state.missing = "a retirement latency is sampled, and cannot be counted";
    return hl_array_push(&counters->list, counter) && hl_array_push(&counters->states, state);
}

/* In the order of asking, with one counter for each group that an event is in. */
static bool list_counters(struct hl_counters *counters)
{
    const struct hl_plan *plan = counters->plan;
    for (size_t event = 0; event < plan->events.count; event++) {
        size_t before = counters->list.count;
        for (size_t group = 0; group < plan->groups.count; group++) {
            if (hl_index_list_has(&plan->groups.items[group].members, event) &&
                !add_counter(counters, event, group))
                return false;
        }
        if (counters->list.count == before && !add_counter(counters, event, HL_NO_INDEX))
            return false;
    }
    return true;
}

static bool differs_only_in_privilege(const struct hl_counters *counters, size_t one, size_t other)
{
    const struct hl_plan_event *events = counters->plan->events.items;
    const struct hl_event *first = hl_counter_unit(counters, one, 0);
    const struct hl_event *second = hl_counter_unit(counters, other, 0);
    return second &&
           (first->attr.exclude_user != second->attr.exclude_user ||
            first->attr.exclude_kernel != second->attr.exclude_kernel) &&
           strcmp(events[counters->states.items[one].event].name,
                  events[counters->states.items[other].event].name) == 0;
}

/* A group's modifier is no part of its members' names, unless they are ambiguous without it. */
static bool tell_names_apart(struct hl_counters *counters)
{
    for (size_t i = 0; i < counters->list.count; i++) {
        const struct hl_event *unit = hl_counter_unit(counters, i, 0);
        if (!unit || !unit->grouped || unit->attr.exclude_user == unit->attr.exclude_kernel)
            continue;
        size_t other = 0;
        while (other < counters->list.count && !differs_only_in_privilege(counters, i, other))
            other++;
        if (other < counters->list.count &&
            !hl_counter_add_modifier(counters, i, unit->attr.exclude_kernel ? 'u' : 'k'))
            return false;
    }
    return true;
}

struct hl_counters *hl_counters_new(struct hl_machine *machine, const struct hl_plan *plan,
                                    unsigned flags, struct hl_error *error)
{
    struct hl_counters *counters = calloc(1, sizeof(*counters));
    if (counters) {
        *counters = (struct hl_counters){
            .machine = machine,
            .plan = plan,
            .flags = flags,
            .last_group_number = (uint32_t)plan->groups.count,
        };
        if (list_counters(counters) && tell_names_apart(counters))
            return counters;
    }
    hl_counters_free(counters);
    hl_error_set_memory(error);
    return NULL;
}

void hl_counters_close(struct hl_counters *counters)
{
    /* Members first: closing a leader makes the kernel rebuild what is left of its group. */
    while (counters->open.count > 0) {
        const struct hl_open_event *event = &counters->open.items[--counters->open.count];
        if (event->page && counters->mapper == getpid())
            hl_machine_unmap_event(counters->machine, event->page, (size_t)sysconf(_SC_PAGESIZE));
        hl_machine_close_event(counters->machine, event->descriptor);
    }
    counters->tallies.count = counters->gated.count = 0;
    counters->is_running = false;
    counters->earlier_time = 0;
}

void hl_counters_free(struct hl_counters *counters)
{
    if (!counters)
        return;
    hl_counters_close(counters);
    hl_array_free(&counters->open);
    hl_array_free(&counters->tallies);
    hl_array_free(&counters->gated);
    hl_array_free(&counters->list);
    hl_array_free(&counters->states);
    hl_warnings_free(&counters->warnings);
    hl_arena_free(&counters->arena);
    free(counters);
}

static const char *name_of(const struct hl_counters *counters, const struct hl_open_event *event)
{
    return counters->list.items[event->counter].name;
}

/* Members are enabled from the start, and run whenever their leader does. */
static bool switch_leaders(struct hl_counters *counters, bool on, struct hl_error *error)
{
    for (size_t i = 0; i < counters->open.count; i += counters->open.items[i].group_size) {
        struct hl_open_event *leader = &counters->open.items[i];
        bool is_left_to_exec = on && leader->starts_on_exec;
        leader->starts_on_exec = false;
        if (!is_left_to_exec &&
            hl_machine_ioctl(counters->machine, leader->descriptor,
                             on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) != 0)
            return hl_fail_errno(error, "cannot %s %s", on ? "start" : "stop",
                                 name_of(counters, leader));
    }
    return true;
}

bool hl_counters_start(struct hl_counters *counters, struct hl_error *error)
{
    if (counters->is_running)
        return true;
    counters->is_running = true;
    counters->started_at = hl_machine_now(counters->machine);
    return counters->flags & HL_COUNT_ONLY_TIME || switch_leaders(counters, true, error);
}

bool hl_counters_stop(struct hl_counters *counters, struct hl_error *error)
{
    bool stopped = switch_leaders(counters, false, error);
    counters->earlier_time = hl_counters_time(counters);
    counters->is_running = false;
    return stopped;
}

uint64_t hl_counters_time(const struct hl_counters *counters)
{
    return counters->earlier_time +
           (counters->is_running ? hl_machine_now(counters->machine) - counters->started_at : 0);
}

void hl_counters_read_directly(struct hl_counters *counters)
{
    counters->mapper = getpid();
    for (size_t i = 0; hl_machine_reads_counters(counters->machine) && i < counters->open.count;
         i++) {
        struct hl_open_event *event = &counters->open.items[i];
        if (hl_counter_unit(counters, event->counter, 0)->kind == HL_EVENT_CORE)
            event->page = hl_machine_map_event(counters->machine, event->descriptor,
                                               (size_t)sysconf(_SC_PAGESIZE), false);
    }
}

static bool read_pages(struct hl_counters *counters, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        const void *page = counters->open.items[i].page;
        if (!page || !hl_read_own_counter(counters->machine, page, &counters->tallies.items[i]))
            return false;
    }
    return true;
}

/* One event gives its count and the two times; a group its size, the times, then the counts. */
static bool read_tallies(struct hl_counters *counters, size_t first, size_t count,
                         struct hl_error *error)
{
    enum { ENABLED = 1, RUNNING = 2, HEADER_WORDS = 3 };
    const struct hl_open_event *event = &counters->open.items[first];
    struct hl_raw_count *tallies = &counters->tallies.items[first];
    uint64_t words[HEADER_WORDS + HL_MOST_GROUP_MEMBERS];
    size_t size = (HEADER_WORDS + (event->reads_as_group ? count : 0)) * sizeof(*words);
    const uint64_t *counts = event->reads_as_group ? words + HEADER_WORDS : words;

    ssize_t got = hl_machine_read_event(counters->machine, event->descriptor, words, size);
    if (got != 0 && got != (ssize_t)size) {
        errno = got < 0 ? errno : EIO;
        return hl_fail_errno(error, "cannot read %s", name_of(counters, event));
    }
    for (size_t i = 0; i < count; i++) {
        if (got > 0)
            tallies[i] = (struct hl_raw_count){counts[i], words[ENABLED], words[RUNNING]};
        else /* A pinned group that found no counters: time passes, but it does not run. */
            tallies[i].enabled++;
    }
    return true;
}

/*
 * A total can step back for a moment while an exiting child's counts move to its parent, and times
 * from rdtsc and from read() can differ by a few nanoseconds.
 */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static void add_growth(const struct hl_counters *counters, size_t open, struct hl_raw_count before,
                       struct hl_raw_count after, struct hl_raw_count *total)
{
    bool is_level = hl_counter_unit(counters, counters->open.items[open].counter, 0)->snapshot;
    total->count = is_level ? after.count : total->count + growth(before.count, after.count);
    total->enabled += growth(before.enabled, after.enabled);
    total->running += growth(before.running, after.running);
}

void hl_counters_add_growth(const struct hl_counters *counters, const struct hl_raw_count *before,
                            const struct hl_raw_count *after, struct hl_raw_count *totals)
{
    for (size_t i = 0; i < counters->open.count; i++)
        add_growth(counters, i, before[i], after[i], &totals[i]);
}

static const struct hl_raw_counts *pass_gates(struct hl_counters *counters)
{
    for (size_t i = 0; i < counters->gated.count; i++) {
        struct hl_open_event *event = &counters->open.items[i];
        if (!event->is_off)
            add_growth(counters, i, event->at_gate, counters->tallies.items[i],
                       &counters->gated.items[i]);
        event->at_gate = counters->tallies.items[i];
    }
    return &counters->gated;
}

const struct hl_raw_counts *hl_counters_read(struct hl_counters *counters, struct hl_error *error)
{
    for (size_t i = 0; i < counters->open.count;) {
        const struct hl_open_event *event = &counters->open.items[i];
        size_t count = event->reads_as_group ? event->group_size : 1;
        if (!read_pages(counters, i, count) && !read_tallies(counters, i, count, error))
            return NULL;
        i += count;
    }
    return counters->gated.count > 0 ? pass_gates(counters) : &counters->tallies;
}

static struct hl_reading reading_between(const struct hl_event *unit, struct hl_raw_count before,
                                         struct hl_raw_count after)
{
    return hl_reading_make(unit->snapshot ? after.count : growth(before.count, after.count),
                           growth(before.enabled, after.enabled),
                           growth(before.running, after.running), unit->scale);
}

static void finish_scope(const struct hl_counters *counters, struct hl_reading *readings)
{
    for (size_t i = 0; i < counters->list.count; i++) {
        const struct hl_counter_state *state = &counters->states.items[i];
        if (state->source != i) {
            readings[i] = readings[state->source];
        } else if (state->missing) {
            readings[i] = (struct hl_reading){HL_READING_UNSUPPORTED, .note = state->missing};
        } else if (readings[i].state != HL_READING_ABSENT) {
            if (counters->gated.count > 0 && readings[i].enabled == 0)
                hl_readings_set_disabled(&readings[i], 1);
            readings[i].sources = (uint32_t)counters->plan->events.items[state->event].units.count;
            readings[i].note = readings[i].note ? readings[i].note : state->note;
        }
    }
}

void hl_counters_sum(const struct hl_counters *counters, const struct hl_raw_count *before,
                     const struct hl_raw_count *after, struct hl_reading *readings)
{
    size_t width = counters->list.count;
    for (size_t i = 0; i < counters->scope_count * width; i++)
        readings[i] = (struct hl_reading){0};
    for (size_t i = 0; i < counters->open.count; i++) {
        const struct hl_open_event *event = &counters->open.items[i];
        struct hl_reading part =
            reading_between(hl_counter_unit(counters, event->counter, 0),
                            before ? before[i] : (struct hl_raw_count){0}, after[i]);
        hl_reading_add(&readings[event->scope * width + event->counter], &part);
    }
    for (size_t scope = 0; scope < counters->scope_count; scope++)
        finish_scope(counters, readings + scope * width);
}

void hl_readings_set_disabled(struct hl_reading *readings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (readings[i].state == HL_READING_COUNTED)
            readings[i] = (struct hl_reading){HL_READING_NOT_COUNTED, .cpus = readings[i].cpus,
                                              .note = "not counted: the events were disabled"};
    }
}

const struct hl_counter_list *hl_counters_list(const struct hl_counters *counters)
{
    return &counters->list;
}

const struct hl_warnings *hl_counters_warnings(const struct hl_counters *counters)
{
    return &counters->warnings;
}
