/*
 * Turns the packets in one CPU's AUX area into samples. Their threads come from switch records:
 * Context packets need privilege, and give the wrong IDs inside a PID namespace.
 */
#pragma once

#include "machine/ring.h"
#include "perfdata/spe/schedule.h"
#include "sample/layout.h"
#include "sample/spe_access.h"

struct hl_spe_totals {
    uint64_t truncations, collisions, damaged;
    uint64_t not_samples; /* records of branches and the like */
    uint64_t undated;     /* samples without a timestamp that could be right */
};

/* What all areas share. Ticks become time by the line through the two readings. */
struct hl_spe_decoding {
    struct hl_tick_reading first, latest;
    struct hl_spe_totals totals;
    struct hl_buffer packets;
    struct hl_spe_stream stream;
};

struct hl_spe_area {
    struct hl_ring *ring;
    struct hl_sample_layout layout;
    uint64_t id;
    struct hl_spe_core core;
    struct hl_schedule schedule;

    bool is_running;         /* something that is sampled is on the CPU, by the latest records */
    bool was_truncated;      /* so the kernel has disabled the event; for the caller to clear */
    uint64_t complete_until; /* all samples before this time have been made */
};

/*
 * `records` has, from `start` on, what was just taken from the area's ring. Those about SPE and
 * switches are removed, and the samples are added. It fails if `records` does.
 */
void hl_spe_area_decode(struct hl_spe_area *area, struct hl_spe_decoding *decoding,
                        struct hl_buffer *records, size_t start);
