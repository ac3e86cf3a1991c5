/*
 * A flat hash table from a key of a few 64-bit words to a value of fixed size. Entries are stored
 * densely in the order of their arrival, so each has a small, stable index.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hl_map {
    size_t key_words;
    size_t entry_words; /* the key, then the value */
    size_t count;
    uint64_t *entries;
    uint32_t *slots; /* an entry's index plus one, under the high bits of its hash; zero is free */
    size_t slot_count;
};

static inline uint64_t hl_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

/* A number of `bits` bits, for a cache that can bear the odd collision. */
static inline size_t hl_hash_slot(uint64_t word, unsigned bits)
{
    return (size_t)(word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

uint64_t hl_hash_bytes(const void *bytes, size_t size);

/* An empty map. It allocates nothing until the first insertion. */
struct hl_map hl_map_make(size_t key_words, size_t value_size);

/* The key's value, or NULL. Values move when the map grows. */
void *hl_map_find(const struct hl_map *map, const uint64_t *key);

/* The key's value, zeroed if it is new, or NULL when memory runs out. `added` may be NULL. */
void *hl_map_insert(struct hl_map *map, const uint64_t *key, bool *added);

enum { HL_MAP_BATCH = 64 };

/*
 * Likewise for up to HL_MAP_BATCH keys that lie `stride` words apart, so that their cache misses
 * overlap. False when memory runs out.
 */
bool hl_map_insert_many(struct hl_map *map, const uint64_t *keys, size_t stride, size_t count,
                        void **values);

static inline const uint64_t *hl_map_key_at(const struct hl_map *map, size_t index)
{
    return map->entries + index * map->entry_words;
}

static inline void *hl_map_value_at(const struct hl_map *map, size_t index)
{
    return map->entries + index * map->entry_words + map->key_words;
}

static inline size_t hl_map_index_of(const struct hl_map *map, const void *value)
{
    return (size_t)((const uint64_t *)value - map->key_words - map->entries) / map->entry_words;
}

/* `copy` must hold no memory. False when memory runs out, which leaves it empty. */
bool hl_map_copy(struct hl_map *copy, const struct hl_map *original);

/* Both leave the map empty and usable; clearing keeps its memory. */
void hl_map_clear(struct hl_map *map);
void hl_map_free(struct hl_map *map);
