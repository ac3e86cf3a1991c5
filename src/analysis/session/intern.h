/*
 * Keeps one copy of each value for a whole session, under a key of three words, so that pointers
 * compare as the keys do. Each worker remembers what it has seen, and so seldom takes the lock.
 */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/map.h"

struct hl_intern_key {
    uint64_t words[3];
};

/* A worker's memory of pointers by key: the latest at hand, and all the others in a map. */
enum { HL_MEMO_BITS = 12 };
struct hl_memo {
    struct hl_map all;
    struct hl_memo_entry {
        struct hl_intern_key key;
        const void *value;
    } recent[1 << HL_MEMO_BITS];
};

/* `memo` must be zeroed. */
void hl_memo_init(struct hl_memo *memo);
void hl_memo_free(struct hl_memo *memo);

/* False when memory runs out. */
bool hl_memo_store(struct hl_memo *memo, struct hl_intern_key key, const void *value);

/* The slow half of hl_memo_find. */
const void *hl_memo_search(struct hl_memo *memo, struct hl_intern_key key);

static inline struct hl_memo_entry *hl_memo_slot(struct hl_memo *memo, struct hl_intern_key key)
{
    return &memo->recent[hl_hash_slot((key.words[0] + key.words[1]) ^ key.words[2], HL_MEMO_BITS)];
}

/* NULL for a key that was never stored. The first word of a key is never 0. */
static inline const void *hl_memo_find(struct hl_memo *memo, struct hl_intern_key key)
{
    const struct hl_memo_entry *entry = hl_memo_slot(memo, key);
    if (HL_LIKELY(entry->key.words[0] == key.words[0] && entry->key.words[1] == key.words[1] &&
                  entry->key.words[2] == key.words[2]))
        return entry->value;
    return hl_memo_search(memo, key);
}

struct hl_interned {
    pthread_mutex_t lock;
    struct hl_map by_key;
    struct hl_arena arena;
};

void hl_interned_init(struct hl_interned *values);
void hl_interned_free(struct hl_interned *values);

/* The copy of the first value that came with the key, noted in `memo`. NULL without memory. */
const void *hl_intern(struct hl_interned *values, struct hl_memo *memo, struct hl_intern_key key,
                      const void *value, size_t size);
