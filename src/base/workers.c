#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* The default of 8 MiB a thread would exhaust a limited address space on a large machine. */
enum { STACK_SIZE = 1024 * 1024 };

struct worker {
    hl_work *work;
    void *context;
    unsigned number;
    pthread_t thread;
    bool has_thread;
    bool succeeded;
    struct hl_error error;
};

unsigned hl_workers_available(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    worker->succeeded = worker->work(worker->context, worker->number, &worker->error);
    return NULL;
}

static bool start_thread(struct worker *worker)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool hl_workers_run(unsigned count, hl_work *work, void *context, struct hl_error *error)
{
    if (count <= 1)
        return work(context, 0, error);
    struct worker *workers = calloc(count, sizeof(*workers));
    if (!workers)
        return hl_fail_memory(error);

    for (unsigned number = 0; number < count; number++) {
        workers[number] = (struct worker){.work = work, .context = context, .number = number};
        workers[number].has_thread = number > 0 && start_thread(&workers[number]);
    }
    bool succeeded = true;
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        if (worker->has_thread)
            pthread_join(worker->thread, NULL);
        else
            run_worker(worker);
        if (succeeded && !worker->succeeded) {
            *error = worker->error;
            succeeded = false;
        }
    }
    free(workers);
    return succeeded;
}
