/* Waiting, while counters run, for a moment in time or for the end of a job's run. */
#pragma once

#include "count/job.h"
#include "machine/workload.h"

struct hl_watch {
    const struct hl_count_job *job;
    struct hl_workload *workload; /* NULL when there is no command */
    unsigned interrupt_count;
};

/* True when the run has ended, false when the deadline (on the machine's clock) came first. */
bool hl_watch_until(struct hl_watch *watch, uint64_t deadline);
