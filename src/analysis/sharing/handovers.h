/*
 * Without the hardware's evidence, a line is contended only if it passes between threads often,
 * while they run on different CPUs. A hand-over is two consecutive samples of different threads.
 */
#pragma once

#include "analysis/sharing/timeline.h"

enum { HL_MOST_LINE_THREADS = 64 };

/* Threads are numbered by their place in the list that was given. */
struct hl_handovers {
    uint32_t samples[HL_MOST_LINE_THREADS]; /* that the timeline has kept */
    /* Those made while both threads ran, up to 255. Each counts both ways. */
    uint8_t concurrent[HL_MOST_LINE_THREADS][HL_MOST_LINE_THREADS];
    bool are_frequent; /* beside those that were not concurrent, and beside the samples */
};

void hl_count_handovers(const struct hl_timeline *timeline, struct hl_memory_identity line,
                        const uint32_t *tids, size_t thread_count, struct hl_handovers *handovers);
