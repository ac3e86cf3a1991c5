/*
 * A plan's events, opened in the kernel. What cannot be counted does not stop the rest: it gets a
 * reading that says why. Counters serve one thread at a time, but any number may share a plan.
 *
 *     hl_counters_open, hl_counters_start
 *     copy the tallies of hl_counters_read; do the work; hl_counters_read again
 *     hl_counters_sum over the two, then hl_evaluator_run
 *
 * Reading changes nothing, so regions can nest, overlap and pause by keeping tallies of their own.
 */
#pragma once

#include "count/raw_count.h"
#include "count/target.h"
#include "machine/machine.h"
#include "metric/plan.h"
#include "metric/reading.h"

/* What is counted when nothing is asked for. */
#define HL_USUAL_EVENTS                                       \
    "task-clock,context-switches,cpu-migrations,page-faults," \
    "cycles,instructions,branches,branch-misses"

enum hl_counters_flags {
    HL_COUNT_USER_ONLY = 1 << 0, /* for events that do not say u or k themselves */
    HL_COUNT_KERNEL_ONLY = 1 << 1,
    HL_COUNT_RAISE_FILE_LIMIT = 1 << 2, /* if need be; that changes the whole process */
    HL_COUNT_FOREIGN_MODEL = 1 << 3,    /* the plan is for a CPU that this machine does not have */
    HL_COUNT_ONLY_TIME = 1 << 4,        /* starting leaves the events off, and the PMU to others */
};

struct hl_counters;

/* The machine and the plan must outlive them. */
struct hl_counters *hl_counters_new(struct hl_machine *machine, const struct hl_plan *plan,
                                    unsigned flags, struct hl_error *error);
void hl_counters_free(struct hl_counters *counters);

void hl_counters_close(struct hl_counters *counters);

/* For counters of the calling thread, which alone may read them afterwards: rdpmc where it works.
 */
void hl_counters_read_directly(struct hl_counters *counters);

/* These may alternate, and be repeated. */
bool hl_counters_start(struct hl_counters *counters, struct hl_error *error);
bool hl_counters_stop(struct hl_counters *counters, struct hl_error *error);

/* The nanoseconds for which they have been started since opening. */
uint64_t hl_counters_time(const struct hl_counters *counters);

/* The totals since opening, which last until the next call; NULL on failure. */
const struct hl_raw_counts *hl_counters_read(struct hl_counters *counters, struct hl_error *error);

/* Adds what was counted between two reads to `totals`, which hl_counters_sum then takes. */
void hl_counters_add_growth(const struct hl_counters *counters, const struct hl_raw_count *before,
                            const struct hl_raw_count *after, struct hl_raw_count *totals);

/*
 * Turns what was counted between two reads into a reading for each counter, scope after scope.
 * `before` is NULL for the start. Tool events, and counters of other passes, are left absent.
 */
void hl_counters_sum(const struct hl_counters *counters, const struct hl_raw_count *before,
                     const struct hl_raw_count *after, struct hl_reading *readings);

/* For a time in which the counters were stopped throughout: that is no count of zero. */
void hl_readings_set_disabled(struct hl_reading *readings, size_t count);

/* The length is fixed. Opening can add ":u" to a name, and move a counter to another group. */
const struct hl_counter_list *hl_counters_list(const struct hl_counters *counters);

/* Each cause of a missing or changed counter, once. */
const struct hl_warnings *hl_counters_warnings(const struct hl_counters *counters);
