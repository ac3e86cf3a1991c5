/* Counting from start to finish: a command or a target, once, at intervals, or many times over. */
#pragma once

#include "count/control.h"
#include "count/counters.h"
#include "count/sink.h"
#include "machine/interrupts.h"
#include "machine/tasks.h"
#include "metric/evaluator.h"

#define HL_UNTIL_ENABLED UINT64_MAX

struct hl_count_job {
    struct hl_machine *machine;
    const struct hl_plan *plan;
    const struct hl_metric_set *metrics; /* may be empty, but its context serves tool events */
    unsigned counters_flags;
    unsigned evaluator_flags;

    /* What to count: CPUs if there are any, else these tasks if there are any, else the command. */
    struct hl_cpu_list cpus;
    struct hl_string_list cgroups;
    struct hl_task_list processes;
    struct hl_task_list threads;
    bool inherit;
    enum hl_breakdown breakdown;
    bool counts_regions; /* that the command marks; each is a scope, beside that of the whole run */

    /* When. Ticks and limits start after the delay, and the elapsed time is that of counting. */
    uint64_t delay;             /* in nanoseconds, or HL_UNTIL_ENABLED */
    struct hl_control *control; /* or NULL */

    /* For how long: until the command or the tasks end, an interrupt comes, or a limit is met. */
    char *const *command; /* or NULL */
    struct hl_interrupts *interrupts;
    bool hands_over_pipes; /* to the last run of the command: see machine/pipes.h */
    bool rewinds_input;    /* to `input_start`, so that each run reads the same */
    off_t input_start;
    uint64_t time_limit;     /* in nanoseconds; 0 for none */
    uint64_t interval;       /* the same; not with several runs or passes */
    uint64_t interval_limit; /* 0 for none */
    uint64_t runs;           /* at least 1 */
    bool in_passes;          /* each run takes the command once for each pass of the plan */

    struct hl_result_sink sink;
};

struct hl_count_outcome {
    struct hl_occasion whole; /* the times of the run, or their means */
    double elapsed_spread;    /* in percent; NaN after a single run */
    uint64_t runs;            /* that were completed */
    int exit_status;          /* the command's first that is not 0 */
    bool interrupted;
    /* These grow while the job runs, so a sink can show them as they come. */
    struct hl_warnings warnings;
};

/* Start with a zeroed outcome, and free its warnings whether or not this succeeds. */
bool hl_count(const struct hl_count_job *job, struct hl_count_outcome *outcome,
              struct hl_error *error);
