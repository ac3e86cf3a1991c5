#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

enum { FIRST_SLOT_COUNT = 16 };

uint64_t hl_hash_bytes(const void *bytes, size_t size)
{
    const char *next = bytes;
    uint64_t hash = size;
    uint64_t word;
    for (; size >= sizeof(word); next += sizeof(word), size -= sizeof(word)) {
        memcpy(&word, next, sizeof(word));
        hash = hl_hash_mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (uint8_t)*next++;
    return hl_hash_mix(hash, word);
}

struct hl_map hl_map_make(size_t key_words, size_t value_size)
{
    size_t value_words = (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    return (struct hl_map){.key_words = key_words, .entry_words = key_words + value_words};
}

static inline uint32_t hash_of(const struct hl_map *map, const uint64_t *key)
{
    uint64_t hash = 0;
    for (size_t word = 0; word < map->key_words; word++)
        hash = hl_hash_mix(hash, key[word]);
    /* One more round carries the last word's high bits down to the bits that pick the slot. */
    return (uint32_t)hl_hash_mix(hash, 0);
}

static inline uint32_t low_bits(const struct hl_map *map, uint32_t word)
{
    return word & (uint32_t)(map->slot_count - 1);
}

static inline uint32_t slot_for(const struct hl_map *map, uint32_t hash, size_t index)
{
    return hash - low_bits(map, hash) + (uint32_t)index + 1;
}

/* The first slot from `at` on that is free or has the hash's high bits. It reads no entry. */
static inline uint32_t next_candidate(const struct hl_map *map, uint32_t hash, uint32_t at)
{
    at = low_bits(map, at);
    while ((map->slots[at] ^ hash) >= map->slot_count && map->slots[at])
        at = low_bits(map, at + 1);
    return at;
}

static inline bool same_key(const uint64_t *left, const uint64_t *right, size_t words)
{
    uint64_t difference = 0;
    for (size_t word = 0; word < words; word++)
        difference |= left[word] ^ right[word];
    return difference == 0;
}

/* The slot that holds the key, or the free one where it belongs. */
static inline uint32_t *find_slot(const struct hl_map *map, const uint64_t *key, uint32_t hash,
                                  uint32_t first)
{
    for (uint32_t at = first;; at++) {
        uint32_t *slot = &map->slots[at = next_candidate(map, hash, at)];
        if (!*slot || same_key(hl_map_key_at(map, low_bits(map, *slot) - 1), key, map->key_words))
            return slot;
    }
}

/* Slots are small, so keeping half of them free is cheap and keeps probes short. */
static bool grow(struct hl_map *map)
{
    size_t slot_count = map->slot_count ? map->slot_count * 2 : FIRST_SLOT_COUNT;
    if (slot_count > UINT32_MAX)
        return false;
    uint64_t *entries =
        reallocarray(map->entries, slot_count / 2, map->entry_words * sizeof(uint64_t));
    if (!entries)
        return false;
    map->entries = entries;
    uint32_t *slots = calloc(slot_count, sizeof(*slots));
    if (!slots)
        return false;

    free(map->slots);
    map->slots = slots;
    map->slot_count = slot_count;
    for (size_t index = 0; index < map->count; index++) {
        uint32_t hash = hash_of(map, hl_map_key_at(map, index)), at = hash;
        while (slots[low_bits(map, at)])
            at++;
        slots[low_bits(map, at)] = slot_for(map, hash, index);
    }
    return true;
}

void *hl_map_find(const struct hl_map *map, const uint64_t *key)
{
    if (map->count == 0)
        return NULL;
    uint32_t hash = hash_of(map, key), slot = *find_slot(map, key, hash, hash);
    return slot ? hl_map_value_at(map, low_bits(map, slot) - 1) : NULL;
}

/* There is room. */
static inline void *insert_from(struct hl_map *map, const uint64_t *key, uint32_t hash,
                                uint32_t first)
{
    uint32_t *slot = find_slot(map, key, hash, first);
    if (*slot == 0) {
        uint64_t *entry = map->entries + map->count * map->entry_words;
        for (size_t word = 0; word < map->entry_words; word++)
            entry[word] = word < map->key_words ? key[word] : 0;
        *slot = slot_for(map, hash, map->count++);
    }
    return hl_map_value_at(map, low_bits(map, *slot) - 1);
}

void *hl_map_insert(struct hl_map *map, const uint64_t *key, bool *added)
{
    size_t count = map->count;
    if (count == map->slot_count / 2 && !grow(map))
        return NULL;
    uint32_t hash = hash_of(map, key);
    void *value = insert_from(map, key, hash, hash);
    if (added)
        *added = map->count > count;
    return value;
}

bool hl_map_insert_many(struct hl_map *map, const uint64_t *keys, size_t stride, size_t count,
                        void **values)
{
    while (map->count + count > map->slot_count / 2) {
        if (!grow(map))
            return false;
    }
    uint32_t hashes[HL_MAP_BATCH], firsts[HL_MAP_BATCH];
    for (size_t at = 0; at < count; at++)
        hashes[at] = hash_of(map, keys + at * stride);
    for (size_t at = 0; at < count; at++)
        __builtin_prefetch(&map->slots[low_bits(map, hashes[at])]);
    for (size_t at = 0; at < count; at++) {
        firsts[at] = next_candidate(map, hashes[at], hashes[at]);
        const uint64_t *entry =
            hl_map_key_at(map, HL_MAX(low_bits(map, map->slots[firsts[at]]), 1) - 1);
        __builtin_prefetch(entry);
        __builtin_prefetch(entry + map->entry_words - 1);
    }
    for (size_t at = 0; at < count; at++)
        values[at] = insert_from(map, keys + at * stride, hashes[at], firsts[at]);
    return true;
}

bool hl_map_copy(struct hl_map *copy, const struct hl_map *original)
{
    *copy = (struct hl_map){.key_words = original->key_words, .entry_words = original->entry_words};
    if (original->count == 0)
        return true;
    size_t entry_size = original->entry_words * sizeof(uint64_t);
    copy->entries = malloc(original->slot_count / 2 * entry_size);
    copy->slots = malloc(original->slot_count * sizeof(*copy->slots));
    if (!copy->entries || !copy->slots) {
        hl_map_free(copy);
        return false;
    }
    memcpy(copy->entries, original->entries, original->count * entry_size);
    memcpy(copy->slots, original->slots, original->slot_count * sizeof(*copy->slots));
    copy->count = original->count;
    copy->slot_count = original->slot_count;
    return true;
}

void hl_map_clear(struct hl_map *map)
{
    if (map->count > 0)
        memset(map->slots, 0, map->slot_count * sizeof(*map->slots));
    map->count = 0;
}

void hl_map_free(struct hl_map *map)
{
    free(map->entries);
    free(map->slots);
    *map = (struct hl_map){.key_words = map->key_words, .entry_words = map->entry_words};
}
