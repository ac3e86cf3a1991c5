/*
 * Samples into a file. The caller drives it, so it serves a command's main loop and a library's
 * thread alike:
 *
 *     hl_recorder_open, hl_recorder_start
 *     until done: hl_recorder_wait, hl_recorder_drain
 *     hl_recorder_finish, hl_recorder_close
 */
#pragma once

#include "record/destination.h"
#include "record/spe/sampler.h"
#include "record/transcript.h"

struct hl_recorder_options {
    const char *path;
    int compression_level;
    enum hl_kept_binaries kept_binaries;
    struct hl_string_list command_line;
    struct hl_heap_tracking *heap; /* borrowed; NULL for none */
    const char *heap_notice;       /* why there is none; may be NULL */

    /* As for the writer. */
    void (*observe)(void *context, const struct hl_buffer *records);
    void *observer_context;
};

/* Zeroed is closed. It must not move. */
struct hl_recorder {
    const struct hl_sampling_request *request;
    struct hl_choice choice; /* its notices grow to the end */
    struct hl_streams streams;
    struct hl_transcript transcript;
    struct hl_spe_sampler *spe; /* NULL unless an event is of Arm SPE */
    struct hl_features features;
    struct hl_destination destination;
    struct hl_writer *writer;

    struct hl_buffer taken;
    HL_ARRAY(struct pollfd) polled;
    size_t notices_stored;
    uint64_t last_flush;
};

/*
 * Sets `heap` for the program that is to be started, or else `heap_notice`, which may point into
 * `reason`. `program` is NULL when attaching.
 */
void hl_recorder_track_heap(struct hl_recorder_options *options, const char *program,
                            struct hl_error *reason);

/* Close the recorder whatever happens. */
bool hl_recorder_open(struct hl_recorder *recorder, const struct hl_sampling_request *request,
                      const struct hl_recorder_options *options, struct hl_error *error);

/* Describes what is running already, and starts the sampling unless that is to come later. */
bool hl_recorder_start(struct hl_recorder *recorder, struct hl_error *error);

/* Returns when a ring fills, when `descriptor` (or -1) is readable, and within a few milliseconds.
 */
void hl_recorder_wait(struct hl_recorder *recorder, int descriptor);
bool hl_recorder_drain(struct hl_recorder *recorder, struct hl_error *error);

bool hl_recorder_finish(struct hl_recorder *recorder, struct hl_error *error);
void hl_recorder_close(struct hl_recorder *recorder);
