/*
 * The history changes only at a few records. A moment counts the changes made so far, so any
 * sample has one, and "valid from here to there" is a pair of small numbers.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/* Where a record falls: by time, and at equal times by its place in the recording. */
struct hl_instant {
    uint64_t time;
    uint64_t position;
};

static inline int hl_instant_compare(struct hl_instant left, struct hl_instant right)
{
    return left.time != right.time ? HL_COMPARE(left.time, right.time)
                                   : HL_COMPARE(left.position, right.position);
}

#define HL_FOREVER UINT32_MAX

/* The moments for which an answer holds, so that callers can keep it. Zeroed holds for none. */
struct hl_validity {
    uint32_t from;
    uint32_t until; /* the first moment that it no longer holds */
};

#define HL_ALWAYS ((struct hl_validity){0, HL_FOREVER})

static inline bool hl_valid_at(struct hl_validity validity, uint32_t moment)
{
    return moment - validity.from < validity.until - validity.from;
}

/* Both must hold at some common moment. */
static inline struct hl_validity hl_validity_overlap(struct hl_validity left,
                                                     struct hl_validity right)
{
    return (struct hl_validity){HL_MAX(left.from, right.from), HL_MIN(left.until, right.until)};
}
