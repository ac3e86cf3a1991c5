/*
 * Regions that count only the thread that marks them. A thread has counters just while it is in a
 * region, so threads may come and go, and their IDs may be used again.
 */
#pragma once

#include "count/mark_socket.h"

struct hl_marking_thread {
    pid_t tid;
    const char *label; /* "comm-1234" */
    uint64_t depth;    /* of all its regions */
    struct hl_regions regions;
    struct hl_counted_region in_any; /* up to its last end, with nested regions counted once */
};

/* Set `model`, and zero the rest. */
struct hl_thread_marks {
    struct hl_counters *model; /* open on one thread, and never counting: each thread gets a copy */
    HL_ARRAY(struct hl_marking_thread) threads;
    struct hl_map by_tid;
    size_t region_count;
    struct hl_arena arena;
};

/* The mark's thread waits meanwhile. */
bool hl_thread_marks_apply(struct hl_thread_marks *marks, const struct hl_mark *mark,
                           struct hl_error *error);

void hl_thread_marks_free(struct hl_thread_marks *marks);
