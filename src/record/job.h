/* Recording from start to finish: a command, or what runs already, until it ends or is told to. */
#pragma once

#include "machine/interrupts.h"
#include "record/recorder.h"

struct hl_record_job {
    struct hl_sampling_request request;
    struct hl_recorder_options output;
    struct hl_interrupts *interrupts;
    char *const *command;   /* or NULL */
    bool samples_all_tasks; /* the command then only says for how long */
    bool tracks_heap;
    uint64_t delay; /* in nanoseconds, as is the next; 0 for none */
    uint64_t duration;

    /* Hears of each notice, and of a failure while the command runs on, when it arises. */
    void (*tell)(const char *message);
};

struct hl_record_outcome {
    enum hl_sampling_source source;
    struct hl_record_totals totals;
    uint64_t bytes;
    int exit_status; /* the command's; 0 if the duration ended it */
};

bool hl_record(struct hl_record_job *job, struct hl_record_outcome *outcome,
               struct hl_error *error);
