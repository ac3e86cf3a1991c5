/* Does numbered jobs on several threads and takes their results in order, in bounded memory. */
#pragma once

#include "base/error.h"

struct hl_pipeline {
    size_t job_count;
    unsigned workers;
    void *context;
    /*
     * `slot` is below hl_pipeline_slots and names the caller's space for one result. It belongs to
     * the job from `produce`, which runs in parallel, until `consume` returns.
     */
    bool (*produce)(void *context, size_t job, size_t slot, unsigned worker,
                    struct hl_error *error);
    /* Called in job order, from one thread at a time. Setting `*stop` ends the run early. */
    bool (*consume)(void *context, size_t job, size_t slot, bool *stop, struct hl_error *error);
};

static inline size_t hl_pipeline_slots(unsigned workers)
{
    return workers <= 1 ? 1 : 2 * (size_t)workers;
}

bool hl_pipeline_run(const struct hl_pipeline *pipeline, struct hl_error *error);
