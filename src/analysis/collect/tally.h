/*
 * Sums by key, for millions of keys. A row is a few words of key, the first never 0, and then a
 * few words of sums. Unlike hl_map it keeps rows in their slots, so that each costs one cache miss,
 * and takes them in batches, so that the misses overlap. It is split into shards by hash: each
 * grows on its own, and merges on its own thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HL_TALLY_SHARD_BITS = 5, HL_TALLY_SHARDS = 1 << HL_TALLY_SHARD_BITS };

struct hl_tally_shard {
    uint64_t *slots;
    size_t slot_count; /* a power of two, or 0 */
    size_t row_count;
};

/* With the shards zeroed it is empty. */
struct hl_tally {
    size_t key_words;
    size_t row_words;
    size_t sure_room; /* rows that fit whichever shards they go to */
    struct hl_tally_shard shards[HL_TALLY_SHARDS];
};

/* Both are false when memory runs out. Merging empties `from`, and ends the adding. */
bool hl_tally_add(struct hl_tally *tally, const uint64_t *rows, size_t count);
bool hl_tally_merge(struct hl_tally *into, struct hl_tally *from, unsigned workers);

/* for (struct hl_tally_walk walk = {tally}; hl_tally_next(&walk);) ... walk.row */
struct hl_tally_walk {
    const struct hl_tally *tally;
    size_t shard;
    size_t slot;
    const uint64_t *row;
};

static inline bool hl_tally_next(struct hl_tally_walk *walk)
{
    for (; walk->shard < HL_TALLY_SHARDS; walk->shard++, walk->slot = 0) {
        const struct hl_tally_shard *shard = &walk->tally->shards[walk->shard];
        while (walk->slot < shard->slot_count) {
            walk->row = shard->slots + walk->slot++ * walk->tally->row_words;
            if (walk->row[0] != 0)
                return true;
        }
    }
    return false;
}

void hl_tally_free(struct hl_tally *tally);
