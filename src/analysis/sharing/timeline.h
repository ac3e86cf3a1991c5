/*
 * When and where each thread ran, and in which order the threads used each line. Of a long
 * recording it keeps evenly spaced slices of time, so its size is bounded.
 */
#pragma once

#include "analysis/scan/scan.h"

#define HL_TIMELINE_NO_CPU UINT16_MAX

struct hl_timed_sample {
    struct hl_memory_identity line;
    uint64_t time;
    uint32_t tid;
    uint16_t cpu;
    bool has_line;
    bool is_watch_hit; /* of `record --watch` */
};

struct hl_timed_samples HL_ARRAY_OF(struct hl_timed_sample);

struct hl_timeline {
    struct hl_collector collector;
    uint32_t line_size;
    unsigned slice_shift;
    uint64_t stride;    /* one slice in so many is kept */
    unsigned halvings;  /* of the part that is kept of each, from its start */
    uint64_t period;    /* that was asked for, in nanoseconds; 0 if it is no span of time */
    uint64_t usual_gap; /* between two samples of a thread */
    uint64_t most_gap;  /* between those of a thread that is taken to have kept running */
    bool is_too_sparse; /* to tell when a thread ran */
    bool has_cpus;
    struct hl_timed_samples by_thread, by_line; /* each then by time; empty without times */
};

struct hl_timeline *hl_collect_timeline(struct hl_scan *scan, uint32_t line_size);

const struct hl_timed_sample *hl_timeline_of_line(const struct hl_timeline *timeline,
                                                  struct hl_memory_identity line, size_t *count);

/* Whether a thread was running on another CPU when a sample was taken. */
bool hl_was_running_during(const struct hl_timeline *timeline, uint32_t tid,
                           const struct hl_timed_sample *sample);

/* Whether two threads were seen running at once, on whatever data. */
bool hl_ever_ran_together(const struct hl_timeline *timeline, uint32_t one, uint32_t other);
