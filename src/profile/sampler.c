/* The recorder, driven by a thread of its own and attached to the other threads of this process. */
#include "profile/sampler.h"

#include <errno.h>
#include <hwlens/profile.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/boundary.h"
#include "browse/cpu.h"
#include "record/recorder.h"

struct hwlens_sampler {
    struct hl_cpu cpu;
    struct hl_sampling_request request;
    struct hl_recorder recorder;
    char *path;

    pthread_t thread;
    sem_t has_begun, may_drain;
    atomic_bool must_stop;
    bool failed;
    struct hl_error cause;
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *drain(void *context)
{
    struct hwlens_sampler *sampler = context;
    sampler->request.spared_thread = gettid();
    sem_post(&sampler->has_begun);
    wait_for(&sampler->may_drain);
    while (!sampler->failed && !atomic_load(&sampler->must_stop)) {
        hl_recorder_wait(&sampler->recorder, -1);
        sampler->failed = !hl_recorder_drain(&sampler->recorder, &sampler->cause);
    }
    return NULL;
}

/* Before the events are opened, so that it does not inherit them. */
static bool start_thread(struct hwlens_sampler *sampler, struct hl_error *cause)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&sampler->thread, NULL, drain, sampler);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure == 0)
        wait_for(&sampler->has_begun);
    errno = failure;
    return failure == 0 || hl_fail_errno(cause, "cannot start the sampler's thread");
}

static bool prepare(struct hwlens_sampler *sampler, const struct hwlens_sampler_options *options,
                    const struct hl_cpu_choice *cpu, struct hl_error *cause)
{
    struct hl_sampling_request *request = &sampler->request;
    if (options->flags & ~(HWLENS_SAMPLE_CALLERS | HWLENS_SAMPLE_PHYSICAL_ADDRESSES))
        return hl_fail(cause, HL_ERROR_UNSUPPORTED,
                       "flags has a bit that hwlens " HWLENS_VERSION " does not know");
    if ((options->source && !hl_sampling_source_parse(options->source, &request->source, cause)) ||
        !hl_api_check_text(options->path, "path", cause) ||
        !hl_cpu_load(cpu, &sampler->cpu, NULL, cause))
        return false;
    request->machine = sampler->cpu.machine;
    request->encoder = sampler->cpu.encoder;
    request->frequency = options->frequency;
    request->call_chains = options->flags & HWLENS_SAMPLE_CALLERS;
    request->physical_addresses = options->flags & HWLENS_SAMPLE_PHYSICAL_ADDRESSES;
    sampler->path = strdup(options->path ? options->path : "perf.data");
    return (sampler->path && hl_array_push(&request->processes, getpid())) || hl_fail_memory(cause);
}

static void free_sampler(struct hwlens_sampler *sampler)
{
    hl_recorder_close(&sampler->recorder);
    hl_array_free(&sampler->request.processes);
    hl_cpu_close(&sampler->cpu);
    sem_destroy(&sampler->has_begun);
    sem_destroy(&sampler->may_drain);
    free(sampler->path);
    free(sampler);
}

struct hwlens_sampler *hl_api_sampler_start(const struct hwlens_sampler_options *options,
                                            const struct hl_cpu_choice *cpu, bool is_anonymous,
                                            struct hwlens_error *error)
{
    struct hl_error cause;
    struct hwlens_sampler_options given;
    if (!hl_api_options(&given, sizeof(given), options, &cause))
        return hl_api_null(error, &cause);
    struct hwlens_sampler *sampler = calloc(1, sizeof(*sampler));
    if (!sampler) {
        hl_error_set_memory(&cause);
        return hl_api_null(error, &cause);
    }
    sem_init(&sampler->has_begun, 0, 0);
    sem_init(&sampler->may_drain, 0, 0);
    sampler->request.is_anonymous = is_anonymous;
    if (prepare(sampler, &given, cpu, &cause) && start_thread(sampler, &cause)) {
        struct hl_recorder *recorder = &sampler->recorder;
        struct hl_recorder_options output = {
            .path = sampler->path,
            .heap_notice =
                "heap objects have no names: allocations are tracked only by `hwlens record`"};
        bool started = hl_recorder_open(recorder, &sampler->request, &output, &cause) &&
                       hl_recorder_start(recorder, &cause) &&
                       hl_destination_commit(&recorder->destination, &cause);
        sampler->failed = !started;
        sem_post(&sampler->may_drain);
        if (started)
            return sampler;
        pthread_join(sampler->thread, NULL);
    }
    free_sampler(sampler);
    return hl_api_null(error, &cause);
}

struct hwlens_sampler *hwlens_sampler_start(const struct hwlens_sampler_options *options,
                                            struct hwlens_error *error)
{
    return hl_api_sampler_start(options, &(struct hl_cpu_choice){0}, false, error);
}

const char *hwlens_sampler_source(const struct hwlens_sampler *sampler)
{
    return sampler ? hl_sampling_source_name(sampler->recorder.choice.source) : NULL;
}

int hwlens_sampler_stop(struct hwlens_sampler *sampler, struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(sampler, "sampler", &cause))
        return hl_api_fail(error, &cause);
    hl_streams_set_sampling(&sampler->recorder.streams, false);
    atomic_store(&sampler->must_stop, true);
    pthread_join(sampler->thread, NULL);
    int status = !sampler->failed && hl_recorder_finish(&sampler->recorder, &sampler->cause)
                     ? HWLENS_OK
                     : hl_api_fail(error, &sampler->cause);
    free_sampler(sampler);
    return status;
}
