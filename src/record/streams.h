/*
 * A choice of events, opened on every thread and CPU and feeding one ring for each CPU. Mappings
 * and tasks come from a dummy event of their own, so they are followed on every CPU and from the
 * start, wherever and whenever the sampling runs.
 */
#pragma once

#include "machine/refusal.h"
#include "record/choice.h"
#include "record/rings.h"

#define HL_TRACKING_EVENT SIZE_MAX

struct hl_stream {
    int descriptor;
    size_t event; /* in the choice, or HL_TRACKING_EVENT */
    size_t ring;
    uint64_t id;
};

/* Zeroed is closed. */
struct hl_streams {
    struct hl_machine *machine;
    struct hl_perf_attr tracking;
    HL_ARRAY(struct hl_stream) list;
    struct hl_rings rings;
    struct hl_task_list threads; /* that were attached to; -1 stands for all */
    bool starts_on_exec;
    _Atomic bool is_sampling; /* or will be at the exec */
};

/*
 * Opens them stopped. The choice is adjusted to what the kernel accepts. If it accepts nothing, the
 * error is HL_ERROR_UNSUPPORTED and `*cause` says why. Close them either way.
 */
bool hl_streams_open(struct hl_streams *streams, struct hl_choice *choice,
                     const struct hl_sampling_request *request, enum hl_refusal_cause *cause,
                     struct hl_error *error);
void hl_streams_close(struct hl_streams *streams);

void hl_streams_start_tracking(struct hl_streams *streams);
void hl_streams_set_sampling(struct hl_streams *streams, bool on);
