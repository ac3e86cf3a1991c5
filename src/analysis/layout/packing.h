/* Places members one after another as the System V and Itanium C++ ABIs do. */
#pragma once

#include "symbols/types.h"

enum { HL_MOST_ORDERED_MEMBERS = 512, HL_PADDING = HL_MOST_ORDERED_MEMBERS };

/* Members, by their index among a type's `declared`. */
struct hl_member_order {
    uint16_t items[HL_MOST_ORDERED_MEMBERS];
    size_t count;
};

/* What no order changes. */
struct hl_record_frame {
    const struct hl_type *type;
    struct hl_member_order fields; /* in their present order, without bases and vtable pointer */
    size_t pinned;                 /* of the first of them */
    bool has_tail;                 /* the last is an array that objects may extend */
    bool has_virtual_base;
    /* Where fields start. They differ if DWARF does not tell whether a base's padding is reused. */
    uint64_t earliest_start, start;
};

struct hl_packed_slot {
    uint16_t member; /* or HL_PADDING */
    uint64_t offset, size;
};

struct hl_packing {
    const struct hl_record_frame *frame;
    struct hl_packed_slot slots[2 * HL_MOST_ORDERED_MEMBERS + 1];
    size_t slot_count;
    uint64_t offsets[HL_MOST_ORDERED_MEMBERS]; /* of each member; UINT64_MAX until it is placed */
    uint64_t end;                              /* in bits */
    uint32_t alignment;                        /* that the placed members need */
};

/*
 * For a struct of at most HL_MOST_ORDERED_MEMBERS. False unless these rules give its present
 * layout, as with unnamed bit fields, which DWARF leaves out.
 */
bool hl_record_frame_make(struct hl_record_frame *frame, const struct hl_type *type);

/* Places the bases and the pinned fields. */
void hl_packing_start(struct hl_packing *packing, const struct hl_record_frame *frame);

/* The bit at which a member would start. */
uint64_t hl_packing_next(const struct hl_packing *packing, size_t member);

void hl_packing_add(struct hl_packing *packing, size_t member);

/* Adds an array of bytes, if it takes any, so that the next member starts at the offset or later.
 */
void hl_packing_pad(struct hl_packing *packing, uint64_t offset);

/* Adds members of the pool that are not yet placed and end before a bit, with the fewest holes. */
void hl_packing_fill(struct hl_packing *packing, const struct hl_member_order *pool,
                     uint64_t limit);

/* With the alignment that the type has now. 0 when the compiler's result cannot be foreseen. */
uint64_t hl_packing_size(const struct hl_packing *packing);

static inline bool hl_packing_has(const struct hl_packing *packing, size_t member)
{
    return packing->offsets[member] != UINT64_MAX;
}

static inline uint64_t hl_packing_bytes(const struct hl_packing *packing)
{
    return (packing->end + 7) / 8;
}
