/* The inside of hl_counters, shared by opening and reading. */
#pragma once

#include "count/raw_count.h"
#include "count/target.h"
#include "machine/machine.h"
#include "metric/plan.h"
#include "metric/reading.h"

/* What opening has learned about a counter. It is kept from one opening to the next. */
struct hl_counter_state {
    size_t event;
    size_t group;        /* of the plan, or HL_NO_INDEX */
    size_t source;       /* the counter that is opened for it: itself, or another name for it */
    bool user_only;      /* the kernel allowed no more */
    bool host_only;      /* the same */
    bool moved;          /* the kernel refused it in the planned group */
    const char *missing; /* why it is not counted, or NULL */
    const char *note;    /* to go with its value, or NULL */
};

struct hl_open_event {
    int descriptor;
    size_t counter;
    size_t scope;
    size_t group_size; /* a leader's, whose members follow it; 0 for a member */
    bool reads_as_group;
    bool starts_on_exec;
    bool inherits;
    bool is_off;                 /* see gates.h */
    struct hl_raw_count at_gate; /* its tally when that last passed the gate */
    void *page;                  /* for reading without a system call; or NULL */
};

struct hl_counters {
    struct hl_machine *machine;
    const struct hl_plan *plan;
    unsigned flags;

    struct hl_counter_list list;
    HL_ARRAY(struct hl_counter_state) states; /* one for each of `list` */
    uint32_t last_group_number;
    struct hl_warnings warnings;
    struct hl_arena arena;

    bool is_running;
    uint64_t started_at, earlier_time; /* on the machine's clock */

    pid_t mapper; /* the process that has the events' pages: a fork does not copy them */
    size_t scope_count;
    HL_ARRAY(struct hl_open_event) open;
    struct hl_raw_counts tallies; /* one for each of `open` */
    struct hl_raw_counts gated;   /* the same once an event has been switched; else empty */
};

static inline const struct hl_event *hl_counter_unit(const struct hl_counters *counters,
                                                     size_t counter, size_t unit)
{
    return hl_plan_unit(counters->plan, counters->states.items[counter].event, unit);
}

/* Adds a modifier to a counter's name, and to its other names. False when memory runs out. */
bool hl_counter_add_modifier(struct hl_counters *counters, size_t counter, char modifier);
