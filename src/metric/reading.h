/* What was counted, whether a moment ago or on another machine: the input of every result. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* What stays the same about a counter from one reading to the next. */
struct hl_counter {
    const char *name; /* in perf's syntax: "cycles:u", "cpu_atom/instructions/" */
    const char *pmu;  /* NULL when the name says it, or nothing does */
    const char *unit; /* NULL for a plain count */
    uint32_t group;   /* counters that ran together have the same number, from 1 */
    double scale;     /* from a count to the unit, which formulas undo; 0 when not known */
    bool hidden;      /* metrics may use it, but it gets no row */
};

enum hl_reading_state {
    HL_READING_ABSENT,      /* no part of this place, as an uncore event on most CPUs: no row */
    HL_READING_UNSUPPORTED, /* could not be opened */
    HL_READING_NOT_COUNTED, /* enabled, but never given a hardware counter */
    HL_READING_COUNTED,
};

/* A zeroed reading is absent, and is the start of a sum. */
struct hl_reading {
    enum hl_reading_state state;
    double value;   /* extrapolated to the whole time, in the counter's unit */
    uint64_t whole; /* the same to the last digit, when `is_whole` */
    bool is_whole;
    double seen;     /* `value` before it was extrapolated; 0 when not known */
    double coverage; /* the share of the time that it ran, 0 to 1 */
    double running;  /* in nanoseconds; 0 when not known */
    double enabled;  /* the same */
    double spread;   /* of repeated runs: the standard error in percent, when `has_spread` */
    bool has_spread;
    uint32_t sources; /* the uncore units that were added, for source_count(); 0: not known */
    uint32_t cpus;    /* the CPUs that were added, for aggr_nr(); 0: not known */
    const char *note; /* why it is missing, or anything else to say; may be NULL */
};

/*
 * From what the kernel reports. `scale` converts to the counter's unit, and is 1 for plain counts.
 * A counter that was never enabled (its task slept throughout) has counted zero.
 */
struct hl_reading hl_reading_make(uint64_t count, uint64_t enabled, uint64_t running, double scale);

/*
 * Adds the reading of another CPU, thread or uncore unit; each was extrapolated by its own times.
 * `cpus` add up. `sources` is the larger of the two, so set it after adding units.
 */
void hl_reading_add(struct hl_reading *sum, const struct hl_reading *part);

/*
 * The total of one event over the core PMUs of a hybrid CPU. A task is on one kind of core at a
 * time, so its rows were each extrapolated over time that was spent on the others.
 */
struct hl_reading hl_reading_total_of_task(const struct hl_reading *parts, unsigned count);

/* When and where a set of readings was taken. Times are seconds, and NaN when not known. */
struct hl_occasion {
    double time;        /* the end of the interval */
    const char *scope;  /* perf's labels: "CPU3", "S0-D0-C1", "S0", "N0", "comm-pid"; or NULL */
    const char *cgroup; /* or NULL */
    unsigned run;       /* from 1, when a file holds several runs */
    double elapsed;     /* duration_time: by the clock, however many CPUs were counted */
    double user;        /* user_time */
    double system;      /* system_time */
};

/* Our own scopes. The first two may end in "/" and one of perf's. Regions overlap the rest. */
#define HL_REGION_SCOPE "region:"  /* then its name */
#define HL_WHOLE_RUN_SCOPE "(all)" /* of a thread: all its time in regions */
#define HL_OTHER_THREADS_SCOPE "(others)"

bool hl_is_region_scope(const char *scope);
bool hl_is_scope_of_marks(const char *scope); /* either of the first two */

/* An occasion of which nothing is known. */
struct hl_occasion hl_occasion_make(void);

struct hl_counter_list HL_ARRAY_OF(struct hl_counter);
