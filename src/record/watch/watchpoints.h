/*
 * `record --watch`: catches the writers of suspect lines with the CPU's debug registers. It works
 * in short rounds, each on a few words of one line, in the threads that are running.
 *
 * A hit takes microseconds, and an armed register alone makes `rep movs` many times slower. So the
 * whole of a round counts as lost time, and the pause after it is in proportion. The kernel disarms
 * a watchpoint after a few hits, in case the recorder is held up.
 */
#pragma once

#include "record/streams.h"
#include "record/watch/hits.h"
#include "record/watch/suspect_lines.h"

enum { HL_WATCHPOINTS_PER_THREAD = 4, HL_HITS_PER_WATCHPOINT = 3, HL_WATCH_ROUND_NS = 400000 };

struct hl_watchpoints {
    struct hl_watch_hits hits;
    struct hl_suspect_lines suspects;
    const struct hl_streams *streams; /* borrowed */
    int armed[HL_MOST_WATCHED_THREADS * HL_WATCHPOINTS_PER_THREAD];
    size_t armed_count;
    uint64_t samples_seen;            /* at the last look for a suspect */
    uint64_t round_start, next_round; /* on the machine's clock */
    bool has_warned;
};

/* Adds the event of the hits to `events`. `decoder` may be NULL. NULL on failure. */
struct hl_watchpoints *hl_watchpoints_new(const struct hl_streams *streams,
                                          struct hl_recorded_events *events,
                                          struct hl_timer_decoder *decoder, uint32_t line_size,
                                          struct hl_error *error);

/* Starts a round if it is time. If so, end it within HL_WATCH_ROUND_NS. */
bool hl_watchpoints_start_round(struct hl_watchpoints *watchpoints, struct hl_warnings *notices);
void hl_watchpoints_end_round(struct hl_watchpoints *watchpoints);

void hl_watchpoints_free(struct hl_watchpoints *watchpoints);
