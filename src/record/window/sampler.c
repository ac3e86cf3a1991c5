#include "record/window/sampler.h"

#include <time.h>

#include "count/watch.h"
#include "perfdata/writer.h"

/* The heap objects that samples hit are stored a little after them, so copies end this early. */
#define HEAP_DELAY_NS UINT64_C(450000000)

static uint64_t sample_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void take_records(void *context, const struct hl_buffer *records)
{
    struct hl_window_sampler *sampler = context;
    pthread_mutex_lock(&sampler->lock);
    hl_window_add(&sampler->window, records, sample_clock());
    pthread_mutex_unlock(&sampler->lock);
}

bool hl_window_sampler_start(struct hl_window_sampler *sampler, struct hl_error *error)
{
    char *const *command = sampler->command.arguments;
    struct hl_recorder_options options = {.path = "/dev/null",
                                          .kept_binaries = HL_KEEP_ALL,
                                          .command_line = sampler->command_line,
                                          .observe = take_records,
                                          .observer_context = sampler};
    struct hl_error heap_error;
    pthread_mutex_init(&sampler->lock, NULL);
    sampler->window = (struct hl_window){&sampler->recorder, sampler->length};
    if (sampler->tracks_heap)
        hl_recorder_track_heap(&options, command ? command[0] : NULL, &heap_error);
    if ((sampler->heap = options.heap))
        sampler->command.environment = hl_heap_tracking_environment(sampler->heap);
    if (command && !hl_workload_prepare(&sampler->workload, &sampler->command, error))
        return false;
    sampler->request.command_pid = sampler->workload.pid;
    if (hl_recorder_open(&sampler->recorder, &sampler->request, &options, error) &&
        hl_recorder_start(&sampler->recorder, error) &&
        (!command || hl_workload_release(&sampler->workload, error))) {
        sampler->features = sampler->recorder.features;
        return true;
    }
    hl_workload_end(&sampler->workload); /* it has not begun to run */
    return false;
}

static bool has_ended(struct hl_window_sampler *sampler)
{
    const struct hl_sampling_request *request = &sampler->request;
    const struct hl_watch watch = {request->machine, NULL, &request->processes, &request->threads};
    return sampler->command.arguments ? hl_workload_poll(&sampler->workload)
                                      : !hl_watched_tasks_run(&watch);
}

void *hl_window_sampler_run(void *context)
{
    struct hl_window_sampler *sampler = context;
    struct hl_recorder *recorder = &sampler->recorder;
    bool works = true;
    while (works && !atomic_load(&sampler->must_stop) && !has_ended(sampler)) {
        hl_recorder_wait(recorder, -1);
        works = hl_recorder_drain(recorder, &sampler->failure);
    }
    uint64_t end_time = sample_clock();
    sampler->has_failed = !works || !hl_recorder_finish(recorder, &sampler->failure);
    hl_streams_close(&recorder->streams);
    hl_heap_tracking_free(sampler->heap);
    pthread_mutex_lock(&sampler->lock);
    sampler->heap = NULL;
    sampler->end_time = end_time;
    pthread_mutex_unlock(&sampler->lock);
    return NULL;
}

bool hl_window_sampler_write(struct hl_window_sampler *sampler, const char *path,
                             struct hl_window_extent *extent, bool *is_final,
                             struct hl_error *error)
{
    struct hl_features features = sampler->features;
    struct hl_writer *writer = hl_writer_open(path, &(struct hl_writer_options){0}, &features,
                                              &sampler->recorder.transcript.events, error);
    if (!writer)
        return false;
    pthread_mutex_lock(&sampler->lock);
    *is_final = sampler->end_time != 0;
    uint64_t end =
        *is_final ? sampler->end_time : sample_clock() - (sampler->heap ? HEAP_DELAY_NS : 0);
    *extent = hl_window_copy(&sampler->window, end, hl_writer_records(writer));
    pthread_mutex_unlock(&sampler->lock);

    features.first_sample_time = extent->first_time;
    features.last_sample_time = extent->last_time;
    bool done = hl_writer_finish(writer, error);
    hl_writer_free(writer);
    return done;
}

void hl_window_sampler_free(struct hl_window_sampler *sampler)
{
    hl_recorder_close(&sampler->recorder);
    hl_heap_tracking_free(sampler->heap);
    hl_window_free(&sampler->window);
    pthread_mutex_destroy(&sampler->lock);
}
