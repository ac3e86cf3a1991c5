/*
 * Where a function puts a block that a call gave it. DWARF tells where variables are, but not where
 * their values came from, so this follows the pointer forwards, nearest instructions first.
 */
#pragma once

#include "symbols/allocation/body.h"

/* In place of an offset in the block. */
#define HL_SOMEWHERE_INSIDE UINT64_MAX

enum hl_sighting_kind {
    HL_SIGHTING_IN_LOCAL, /* `where` bytes into the variable of `local` */
    HL_SIGHTING_STORED,   /* `where` bytes into the instruction's memory operand */
    HL_SIGHTING_PASSED,   /* as the first argument of a call */
    HL_SIGHTING_RETURNED, /* in register `where` */
};

struct hl_sighting {
    enum hl_sighting_kind kind;
    const struct hl_instruction *instruction; /* may be NULL for a local */
    const struct hl_location *local;
    uint64_t where;
    uint64_t offset; /* of the pointer in the block */
    bool is_early;   /* soon after the call, and before any other */
};

struct hl_sightings {
    HL_ARRAY(struct hl_sighting) all;
    uint64_t header; /* it ends with a word that was written, as the count of `new T[n]` does */
};

/* The block is in register `base`; or if `is_on_stack`, `offset` bytes from where that points. */
struct hl_block_place {
    unsigned base;
    bool is_on_stack;
    uint64_t offset;
};

void hl_follow_block(struct hl_body *body, uint64_t return_address, struct hl_block_place start,
                     struct hl_sightings *sightings);
