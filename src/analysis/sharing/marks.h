/*
 * Finds the lines that may be contended, in little memory. Lines are counted in a table of fixed
 * size, where a collision can only let too many through. Those that the hardware saw move between
 * caches need no count, so they are listed one by one. If those are many, collisions would let most
 * of them through, so a further pass finds out which have several threads.
 */
#pragma once

#include "analysis/access.h"
#include "analysis/sharing/classes.h"

/* One worker's at first, and after merging everyone's. */
struct hl_line_marks {
    unsigned bits; /* of a slot's number */
    struct hl_line_mark *marks;
    struct hl_map snooped;
    bool is_sifting;   /* the pass is that further one */
    uint8_t *statuses; /* replace `marks` once they are finished */
};

enum hl_line_status {
    HL_LINE_QUIET,
    HL_LINE_UNDERSAMPLED, /* too few samples for a verdict: only its threads matter */
    HL_LINE_SUSPECT,
};

/* A sample of a line. `line` is of its first byte. */
struct hl_line_sample {
    struct hl_memory_identity line;
    const struct hl_access *access;
    uint32_t classes;
    uint32_t slot; /* private */
};

/* Those that return a bool are false when memory runs out. Free the marks either way. */
bool hl_line_marks_init(struct hl_line_marks *marks, uint64_t most_samples);
void hl_line_marks_free(struct hl_line_marks *marks);

bool hl_line_marks_add(struct hl_line_marks *marks, struct hl_line_sample *samples, size_t count);

/* `into` may be zeroed. */
bool hl_line_marks_merge(struct hl_line_marks *into, struct hl_line_marks *from);

/* Takes the least samples of a line of each status. */
bool hl_line_marks_finish(struct hl_line_marks *marks, uint64_t undersampled, uint64_t suspect);

/* While `is_sifting`. Workers may call it at once. */
void hl_line_marks_sift(const struct hl_line_marks *marks, const struct hl_line_sample *samples,
                        size_t count);

void hl_line_marks_test(const struct hl_line_marks *marks, struct hl_line_sample *samples,
                        size_t count, enum hl_line_status *statuses);
