#include "base/pipeline.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/workers.h"

struct run {
    const struct hl_pipeline *pipeline;
    size_t slot_count;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t slot_freed;
    bool *produced; /* by slot */
    size_t started, consumed;
    bool consuming;
    bool stopped;
};

static bool start_job(struct run *run, size_t *job)
{
    while (!run->stopped && run->started < run->pipeline->job_count) {
        if (run->started - run->consumed < run->slot_count) {
            *job = run->started++;
            return true;
        }
        pthread_cond_wait(&run->slot_freed, &run->lock);
    }
    return false;
}

/* Whoever finds the next result ready takes it, so no thread is set aside for consuming. */
static bool consume_ready(struct run *run, struct hl_error *error)
{
    bool succeeded = true;
    while (!run->consuming && !run->stopped && run->produced[run->consumed % run->slot_count]) {
        size_t job = run->consumed;
        size_t slot = job % run->slot_count;
        bool stop = false;
        run->consuming = true;
        pthread_mutex_unlock(&run->lock);
        succeeded = run->pipeline->consume(run->pipeline->context, job, slot, &stop, error);
        pthread_mutex_lock(&run->lock);
        run->consuming = false;
        run->produced[slot] = false;
        run->consumed++;
        run->stopped |= stop || !succeeded;
        pthread_cond_signal(&run->slot_freed);
    }
    return succeeded;
}

static bool work(void *context, unsigned worker, struct hl_error *error)
{
    struct run *run = context;
    bool succeeded = true;
    size_t job;
    pthread_mutex_lock(&run->lock);
    while (succeeded && start_job(run, &job)) {
        size_t slot = job % run->slot_count;
        pthread_mutex_unlock(&run->lock);
        succeeded = run->pipeline->produce(run->pipeline->context, job, slot, worker, error);
        pthread_mutex_lock(&run->lock);
        run->produced[slot] = succeeded;
        succeeded = succeeded && consume_ready(run, error);
    }
    run->stopped |= !succeeded;
    pthread_cond_broadcast(&run->slot_freed);
    pthread_mutex_unlock(&run->lock);
    return succeeded;
}

bool hl_pipeline_run(const struct hl_pipeline *pipeline, struct hl_error *error)
{
    struct run run = {
        .pipeline = pipeline,
        .slot_count = hl_pipeline_slots(pipeline->workers),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .slot_freed = PTHREAD_COND_INITIALIZER,
    };
    run.produced = calloc(run.slot_count, sizeof(*run.produced));
    if (!run.produced)
        return hl_fail_memory(error);
    unsigned workers = (unsigned)HL_MIN(pipeline->workers, pipeline->job_count);
    bool succeeded = hl_workers_run(workers, work, &run, error);
    free(run.produced);
    pthread_cond_destroy(&run.slot_freed);
    pthread_mutex_destroy(&run.lock);
    return succeeded;
}
