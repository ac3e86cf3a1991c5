/*
 * The samples of watchpoints. Each watchpoint is an event of its own for the kernel, and all are
 * one event in the file. A hit is stored like a timer sample: see docs/formats.md.
 */
#pragma once

#include "perfdata/events.h"
#include "record/timer/timer.h"

enum { HL_WATCHED_BYTES = 8 };

struct hl_watch_hits {
    struct hl_perf_attr attr; /* to open a watchpoint with, once it has an address */
    struct hl_sample_layout kernel_layout, stored_layout;
    struct hl_timer_decoder *decoder; /* borrowed; may be NULL */
};

/* Adds the file's event. */
bool hl_watch_hits_prepare(struct hl_watch_hits *hits, struct hl_recorded_events *events,
                           struct hl_timer_decoder *decoder, struct hl_error *error);

/* Writes a hit as the file has it, and leaves its fields in `sample`. False if it is malformed. */
bool hl_watch_hit_write(const struct hl_watch_hits *hits, const struct hl_record *record,
                        struct hl_sample *sample, struct hl_packer *out);
