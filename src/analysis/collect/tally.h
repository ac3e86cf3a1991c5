/*
 * Sums by key, for millions of keys. A row is a few words of key, the first never 0, and then a
 * few words of sums. Unlike hl_map it keeps rows in their slots, on huge pages, so that each costs
 * one cache miss; and it adds a row only once later ones have come, so that the miss is over by
 * then. It is split into shards by hash, which merge on threads of their own.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HL_TALLY_SHARD_BITS = 5, HL_TALLY_SHARDS = 1 << HL_TALLY_SHARD_BITS };

/* With the rest zeroed it is empty. */
struct hl_tally {
    size_t key_words;
    size_t row_words;

    uint64_t *slots;
    unsigned slot_bits; /* of a slot's number, which is the top of its row's hash */
    size_t row_counts[HL_TALLY_SHARDS];
    size_t sure_room; /* rows that fit whichever shards they go to */

    /* A ring of the rows that wait, each after its hash. */
    uint64_t *waiting;
    size_t next_waiting;
};

/* Both are false when memory runs out. Only a tally that was merged into can be read. */
bool hl_tally_add(struct hl_tally *tally, const uint64_t *rows, size_t count);
bool hl_tally_merge(struct hl_tally *into, struct hl_tally *from, unsigned workers);

/* Leaves out the few rows that wait. */
size_t hl_tally_count(const struct hl_tally *tally);

/* for (struct hl_tally_walk walk = {tally}; hl_tally_next(&walk);) ... walk.row */
struct hl_tally_walk {
    const struct hl_tally *tally;
    size_t slot;
    const uint64_t *row;
};

static inline bool hl_tally_next(struct hl_tally_walk *walk)
{
    const struct hl_tally *tally = walk->tally;
    while (tally->slots && walk->slot < (size_t)1 << tally->slot_bits) {
        walk->row = tally->slots + walk->slot++ * tally->row_words;
        if (walk->row[0] != 0)
            return true;
    }
    return false;
}

/* Keeps the memory, for one that was merged from and is to fill again. */
void hl_tally_clear(struct hl_tally *tally);
void hl_tally_free(struct hl_tally *tally);
