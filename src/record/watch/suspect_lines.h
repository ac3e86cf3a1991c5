/*
 * Picks the next line to watch from the latest samples: one that takes time, and that threads on
 * several CPUs can reach. A line is picked ever more rarely, so a long run pays little.
 */
#pragma once

#include "record/watch/shared_memory.h"
#include "sample/sample.h"

enum { HL_RECENT_SAMPLES = 256, HL_MOST_WATCHED_THREADS = 16 };

struct hl_recent_sample {
    uint64_t time, line; /* `line` is 0 without an address */
    uint32_t pid, tid, cpu;
};

struct hl_suspect_lines {
    uint32_t line_size;
    struct hl_recent_sample recent[HL_RECENT_SAMPLES]; /* a ring */
    uint64_t count;
    struct hl_map histories; /* by process and line */
    struct hl_shared_memory shared;
};

struct hl_suspect_line {
    uint64_t *words_watched; /* so far, for the caller to add to; valid until the next pick */
    /* The latest sample of each, with the address that the line has in its process. */
    struct hl_recent_sample threads[HL_MOST_WATCHED_THREADS];
    size_t thread_count;
};

void hl_suspect_lines_init(struct hl_suspect_lines *suspects, uint32_t line_size);
void hl_suspect_lines_free(struct hl_suspect_lines *suspects);

/* In order of time. */
void hl_suspect_lines_note(struct hl_suspect_lines *suspects, const struct hl_sample *sample);

/* False when no line is due. */
bool hl_suspect_lines_pick(struct hl_suspect_lines *suspects, struct hl_suspect_line *suspect);
