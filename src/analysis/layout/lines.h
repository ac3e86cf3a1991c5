/* How many cache lines some bytes of an object lie on, averaged over where objects start. */
#pragma once

#include "analysis/layout/subject.h"

struct hl_extent {
    uint64_t first, last;
};

/*
 * Sorts the extents. `next` is the distance to the object that a sweep takes next, whose lines are
 * not counted twice; or 0.
 */
double hl_lines_touched(struct hl_extent *extents, size_t count, struct hl_starts starts,
                        uint64_t next);

/* Of the objects, the share in which two bytes are on one line. */
double hl_same_line_share(uint64_t one, uint64_t other, struct hl_starts starts);

/* The first offset that is on a later line than `offset` in every object. */
uint64_t hl_next_line(uint64_t offset, struct hl_starts starts);

/* Where objects may start once their size has changed. */
struct hl_starts hl_starts_resized(struct hl_starts starts, uint64_t size);
