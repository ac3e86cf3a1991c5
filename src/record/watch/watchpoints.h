/*
 * `record --watch`: catches the writers of suspect lines with the CPU's debug registers. It works
 * in rounds. Each watches a few words of one line in the threads that are running, until the next
 * drain, and is followed by a pause in proportion to what it cost. The kernel disarms a watchpoint
 * after a few hits, so the cost is bounded even when the recorder gets no CPU.
 */
#pragma once

#include "record/streams.h"
#include "record/watch/hits.h"
#include "record/watch/suspect_lines.h"

enum { HL_WATCHPOINTS_PER_THREAD = 4, HL_HITS_PER_WATCHPOINT = 3 };

struct hl_watchpoints {
    struct hl_watch_hits hits;
    struct hl_suspect_lines suspects;
    const struct hl_streams *streams; /* borrowed */
    int armed[HL_MOST_WATCHED_THREADS * HL_WATCHPOINTS_PER_THREAD];
    size_t armed_count;
    uint64_t samples_seen; /* at the last look for a suspect */
    uint64_t next_round;   /* on the machine's clock */
    bool has_warned;
};

/* Adds the event of the hits to `events`. `decoder` may be NULL. NULL on failure. */
struct hl_watchpoints *hl_watchpoints_new(const struct hl_streams *streams,
                                          struct hl_recorded_events *events,
                                          struct hl_timer_decoder *decoder, uint32_t line_size,
                                          struct hl_error *error);

/* For a sample of no event that the file knows. See hl_watch_hit_write. */
bool hl_watchpoints_take_hit(struct hl_watchpoints *watchpoints, const struct hl_record *record,
                             struct hl_sample *sample, struct hl_packer *out);

/* After each drain: ends the round, or starts one if it is time. */
void hl_watchpoints_step(struct hl_watchpoints *watchpoints, struct hl_warnings *notices);

void hl_watchpoints_free(struct hl_watchpoints *watchpoints);
