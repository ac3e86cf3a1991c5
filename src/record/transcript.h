/*
 * Turns the kernel's records into the file's: in order of time, with each sample's registers and
 * stack replaced by the access and the callers that they show, and with the heap tracker told of
 * every address.
 */
#pragma once

#include "perfdata/encode.h"
#include "perfdata/events.h"
#include "record/binary_cache.h"
#include "record/callers.h"
#include "record/heap/tracking.h"
#include "record/jit_maps.h"
#include "record/streams.h"
#include "record/timer/fault_time.h"
#include "record/timer/timer.h"
#include "record/watch/watchpoints.h"
#include "sample/ibs.h"

struct hl_record_totals {
    uint64_t samples;
    uint64_t with_address;
    uint64_t lost;
    uint64_t collisions; /* of PEBS; not among the lost */
    uint64_t throttles;
    uint64_t first_time, last_time;
};

/* Zeroed is empty. */
struct hl_transcript {
    struct hl_recorded_events events; /* as the file describes them */
    struct hl_heap_tracking *heap;    /* borrowed; may be NULL */
    const struct hl_choice *choice;   /* borrowed */
    bool is_anonymous;                /* see record/anonymous.h */
    unsigned errata;                  /* of the machine */
    struct hl_ibs_cpu ibs_cpu;
    struct hl_live_processes processes;
    struct hl_timer_decoder *timer; /* these two are NULL unless an event needs them */
    struct hl_live_unwinder *unwinder;
    struct hl_fault_time *fault_time;   /* NULL unless it is estimated */
    struct hl_map fault_events;         /* their places in the choice, by ID */
    struct hl_watchpoints *watchpoints; /* NULL unless lines are watched */
    struct hl_record_totals totals;
    struct hl_binary_cache binaries;
    struct hl_jit_maps jit_maps;

    HL_ARRAY(struct hl_sample_layout) kernel_layouts; /* one for each event of the choice */
    HL_ARRAY(struct hl_timed_record) order;
};

bool hl_transcript_prepare(struct hl_transcript *transcript, const struct hl_choice *choice,
                           const struct hl_streams *streams, struct hl_error *error);

/* For records that the recorder makes up. Their time is 0, which is before everything. */
struct hl_record_origin hl_transcript_origin(const struct hl_transcript *transcript);

/* Takes whole records, in any order. */
bool hl_transcribe(struct hl_transcript *transcript, const struct hl_buffer *records,
                   struct hl_packer *out, struct hl_error *error);

void hl_transcript_free(struct hl_transcript *transcript);
