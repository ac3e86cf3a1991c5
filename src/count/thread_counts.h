/*
 * The counts of each thread of a command. The kernel reports those of a thread as it exits, if the
 * counters were opened with `reports_threads`. The first thread's are what remains of the totals.
 */
#pragma once

#include "base/names.h"
#include "count/counters.h"
#include "machine/ring.h"

struct hl_counted_thread {
    const char *label; /* "comm-1234" */

    /* The rest is private. */
    struct hl_raw_count *counts; /* for each counter, summed over the CPUs */
    pid_t tid;
    const char *name;
    size_t reports;
};

/* Zeroed is closed. */
struct hl_thread_counts {
    HL_ARRAY(struct hl_counted_thread) threads; /* whole only after finishing */
    int descriptor;                             /* readable when it is time to drain */

    /* The rest is private. */
    struct hl_counters *counters;
    HL_ARRAY(struct hl_thread_ring {
        struct hl_ring ring;
        size_t counter; /* HL_NO_INDEX for the ring of a CPU's names */
    }) rings;
    size_t reporting_events;
    int anchor;
    struct hl_raw_count *spread; /* room for each open event */
    HL_ARRAY(struct hl_naming) namings;
    struct hl_map by_tid;
    struct hl_names names;
    bool lost_records;
    struct hl_buffer taken;
    struct hl_arena arena;
};

/* The counters are open on `process`, which has not run yet. Close this even on failure. */
bool hl_thread_counts_open(struct hl_thread_counts *counts, struct hl_counters *counters,
                           pid_t process, struct hl_error *error);

bool hl_thread_counts_drain(struct hl_thread_counts *counts, struct hl_error *error);

/* After the counters have stopped. Threads that have not reported share a row with the first. */
bool hl_thread_counts_finish(struct hl_thread_counts *counts, struct hl_warnings *warnings,
                             struct hl_error *error);

/* Fills in a reading for each counter. */
void hl_thread_readings(const struct hl_thread_counts *counts, size_t thread,
                        struct hl_reading *readings);

void hl_thread_counts_close(struct hl_thread_counts *counts);
