/*
 * Samples into a window instead of a file. One thread runs it, and others take copies:
 *
 *     hl_window_sampler_start, then hl_window_sampler_run on a thread of its own
 *     any number of times: hl_window_sampler_write
 *     set `must_stop`, join the thread, hl_window_sampler_free
 *
 * It sends no signal to what it samples, which runs on afterwards.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "machine/workload.h"
#include "record/window/window.h"

/* Set the first group of members and zero the rest. It must not move. */
struct hl_window_sampler {
    struct hl_sampling_request request;
    struct hl_workload_options command; /* without arguments, the request's tasks are sampled */
    struct hl_string_list command_line;
    uint64_t length; /* in nanoseconds */
    bool tracks_heap;

    atomic_bool must_stop;
    struct hl_workload workload; /* read it once the thread has ended */
    bool has_failed;             /* likewise */
    struct hl_error failure;

    /* Private. */
    struct hl_recorder recorder;
    struct hl_heap_tracking *heap;
    struct hl_features features; /* a shallow copy, which the recorder does not change */
    pthread_mutex_t lock;        /* for the next two */
    struct hl_window window;
    uint64_t end_time; /* 0 while it samples */
};

/* Free the sampler either way. */
bool hl_window_sampler_start(struct hl_window_sampler *sampler, struct hl_error *error);

/* Takes the sampler. Returns when what it samples has ended, or it must stop. */
void *hl_window_sampler_run(void *context);

/* Writes the last seconds as a recording. `*is_final` is whether there will be no later ones. */
bool hl_window_sampler_write(struct hl_window_sampler *sampler, const char *path,
                             struct hl_window_extent *extent, bool *is_final,
                             struct hl_error *error);

void hl_window_sampler_free(struct hl_window_sampler *sampler);
