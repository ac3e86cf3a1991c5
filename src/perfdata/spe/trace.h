/*
 * The Arm SPE packets of a recording, and what is needed to turn them into samples.
 *
 * perf stores each read of an AUX area after an AUXTRACE record. These buffers are cut into pieces
 * at the ends of SPE records, and each piece knows all that came before it, so that any thread can
 * decode any piece. A piece is a chunk of the recording, and reads as ordinary samples.
 */
#pragma once

#include <inttypes.h>

#include "base/map.h"
#include "base/warnings.h"
#include "perfdata/spe/schedule.h"
#include "sample/spe_access.h"

/* From TIME_CONV: how the ticks of the system timer become the time of other records. */
struct hl_tick_conversion {
    uint64_t shift, multiplier, zero; /* the multiplier is 0 if the recording has none */
    uint64_t cycles, mask;            /* of a counter that wraps; the mask is all ones otherwise */
};

struct hl_spe_cpu {
    struct hl_spe_core core;
    uint64_t midr;
    uint64_t pmu_type;
    struct hl_schedule schedule;
};

/* Bytes of one source. */
struct hl_spe_extent {
    uint64_t position;
    uint64_t size;
    uint32_t source;
};

struct hl_spe_buffer {
    struct hl_spe_extent extent;
    uint64_t aux_offset;
    uint64_t read_time; /* of the latest record before it; HL_NO_TIME */
    uint32_t queue;     /* the AUX area that it was read from */
    uint32_t cpu, tid;  /* either may be all ones */
    uint32_t event;
    bool ends_in_damage; /* as the driver has said */
};

struct hl_spe_piece {
    struct hl_spe_extent carried; /* the start of its first record, in an earlier buffer */
    uint64_t start;               /* in its buffer */
    uint32_t size;
    uint32_t samples;
    uint32_t buffer;
    uint32_t context; /* the thread of the last Context packet before it; HL_NO_TASK */
};

/* A thread ID belongs to the process from that time on. */
struct hl_thread_owner {
    uint64_t time;
    uint32_t pid, tid;
};

struct hl_spe_trace {
    struct hl_tick_conversion clock;
    struct hl_map cpus;                      /* from the number to struct hl_spe_cpu */
    struct hl_spe_cpu any_cpu;               /* what they have in common */
    HL_ARRAY(struct hl_thread_owner) owners; /* by thread, then by time */
    HL_ARRAY(struct hl_spe_buffer) buffers;
    HL_ARRAY(struct hl_spe_piece) pieces;

    uint64_t truncations, collisions; /* AUX records with those flags */
    uint64_t overlaps;                /* snapshots that repeat the end of the one before */
    uint64_t records, damaged;
    uint64_t without_timestamp, without_thread; /* samples */
};

/* The reader's warnings, which are the recorder's notices too. */
#define HL_SPE_TRUNCATED                                                                    \
    "the Arm SPE buffers were full %" PRIu64 " times, and an unknown number of samples is " \
    "missing; record with a longer period (-c) or larger buffers (-m)"
#define HL_SPE_COLLIDED                                                                           \
    "Arm SPE dropped samples in %" PRIu64 " stretches of its trace, as an earlier one was still " \
    "in flight; a longer period (-c) makes that rarer"

/* `midr` is 0 if it is not known. */
void hl_warn_of_unknown_core(struct hl_warnings *warnings, uint64_t midr);

const struct hl_spe_cpu *hl_spe_cpu_of(const struct hl_spe_trace *trace, uint32_t number);

static inline uint64_t hl_time_of_ticks(const struct hl_tick_conversion *clock, uint64_t ticks)
{
    ticks = clock->cycles + ((ticks - clock->cycles) & clock->mask);
    uint64_t fraction = ticks & ((UINT64_C(1) << clock->shift) - 1);
    return clock->zero + (ticks >> clock->shift) * clock->multiplier +
           (fraction * clock->multiplier >> clock->shift);
}

void hl_spe_trace_free(struct hl_spe_trace *trace);
