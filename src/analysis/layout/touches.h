/*
 * The bytes of an object that are used along with a sampled access. Only the first access to a line
 * waits and is sampled, so the others are taken from the typed instructions around it, and from
 * the functions to which the object is passed.
 */
#pragma once

#include "analysis/layout/lines.h"
#include "symbols/fields.h"

enum { HL_MOST_TOUCHES = 128 };

/* Within one member. */
struct hl_touch {
    uint32_t member;           /* among the type's `declared` */
    struct hl_extent extent;   /* in the type */
    struct hl_bit_extent bits; /* those of the extent that count */
    uint8_t op;
    bool is_anywhere; /* in an array of more than a line, which starts at the extent */
    bool is_certain;  /* it goes to the same object each time; others may be skipped */
};

struct hl_touches {
    struct hl_touch items[HL_MOST_TOUCHES];
    size_t count;
};

/* The sampled access is one of them. */
struct hl_touch_request {
    const struct hl_subject *subject;
    struct hl_placed_use sampled;
    uint64_t cost;
    const struct hl_map *costs; /* from each sampled instruction to its uint64_t cost */
    bool follows_calls, searches_callers;
};

/* False when the instruction is not known, so that only the sampled bytes are known. */
bool hl_touches_find(const struct hl_touch_request *request, struct hl_touches *touches);

/* Unless it is there, or there is no room. */
void hl_touches_add(struct hl_touches *touches, struct hl_touch touch);

/*
 * The same for a touch that may be rare, if it lies on the lines of the others. On a line of its
 * own, a frequent one would have been sampled.
 */
void hl_touches_add_hidden(struct hl_touches *touches, struct hl_touch touch,
                           struct hl_starts starts);

/* Of a member, in its record; one that objects may extend has no end. Empty if it has no bytes. */
struct hl_extent hl_member_extent(const struct hl_type *record, size_t index);

static inline struct hl_bit_extent hl_bits_of(struct hl_extent bytes)
{
    return (struct hl_bit_extent){8 * bytes.first, 8 * bytes.last + 7};
}
