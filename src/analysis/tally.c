#include "analysis/tally.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/map.h"
#include "base/pages.h"

enum { FIRST_SLOT_COUNT = 16, ROWS_IN_FLIGHT = 64 };

/* With constant widths, the loops over a row's words become straight code. */
#define EACH_WORD _Pragma("GCC unroll 8")

static HL_ALWAYS_INLINE uint64_t hash_of(const uint64_t *row, size_t key_words)
{
    /* The products do not wait for each other, as a chain of mixes would. */
    static const uint64_t factors[] = {0xa0761d6478bd642f, 0xe7037ed1a0b428db, 0x8ebc6af09c88c6e3,
                                       0x589965cc75374cc3, 0xd6e8feb86659fd93, 0xbf58476d1ce4e5b9};
    uint64_t sum = 0;
    EACH_WORD
    for (size_t i = 0; i < key_words; i++) {
        if (i > 0 && i % HL_COUNT(factors) == 0)
            sum = hl_hash_mix(sum, i);
        sum += row[i] * factors[i % HL_COUNT(factors)];
    }
    return hl_hash_mix(sum, sum >> 29);
}

static HL_ALWAYS_INLINE size_t shard_of(uint64_t hash)
{
    return (size_t)(hash >> (64 - HL_TALLY_SHARD_BITS));
}

static HL_ALWAYS_INLINE void add_row(struct hl_tally_shard *shard, const uint64_t *row,
                                     uint64_t hash, size_t key_words, size_t row_words)
{
    size_t mask = shard->slot_count - 1;
    for (size_t index = (size_t)hash & mask;; index = (index + 1) & mask) {
        uint64_t *slot = shard->slots + index * row_words;
        uint64_t difference = 0;
        EACH_WORD
        for (size_t i = 0; i < key_words; i++)
            difference |= slot[i] ^ row[i];
        if (difference == 0) {
            EACH_WORD
            for (size_t i = key_words; i < row_words; i++)
                slot[i] += row[i];
            return;
        }
        if (slot[0] == 0) {
            EACH_WORD
            for (size_t i = 0; i < row_words; i++)
                slot[i] = row[i];
            shard->row_count++;
            return;
        }
    }
}

static void move_rows(const struct hl_tally *tally, struct hl_tally_shard *into,
                      struct hl_tally_shard *from)
{
    for (size_t i = 0; i < from->slot_count; i++) {
        const uint64_t *row = from->slots + i * tally->row_words;
        if (row[0] != 0)
            add_row(into, row, hash_of(row, tally->key_words), tally->key_words, tally->row_words);
    }
    free(from->slots);
    *from = (struct hl_tally_shard){0};
}

static HL_ALWAYS_INLINE bool has_room(size_t slot_count, size_t row_count)
{
    return row_count <= slot_count / 2 + slot_count / 8;
}

static bool make_room(const struct hl_tally *tally, struct hl_tally_shard *shard, size_t more)
{
    struct hl_tally_shard larger = {.slot_count = HL_MAX(shard->slot_count, FIRST_SLOT_COUNT)};
    while (!has_room(larger.slot_count, shard->row_count + more))
        larger.slot_count *= 2;
    if (larger.slot_count == shard->slot_count)
        return true;
    larger.slots = hl_allocate_table(larger.slot_count, tally->row_words * sizeof(uint64_t));
    if (!larger.slots)
        return false;
    move_rows(tally, &larger, shard);
    *shard = larger;
    return true;
}

static HL_ALWAYS_INLINE bool add_batch(struct hl_tally *tally, const uint64_t *rows, size_t count,
                                       size_t key_words, size_t row_words)
{
    uint64_t hashes[ROWS_IN_FLIGHT];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(rows + i * row_words, key_words);
        const struct hl_tally_shard *shard = &tally->shards[shard_of(hashes[i])];
        if (shard->slots) {
            const uint64_t *slot = shard->slots + (hashes[i] & (shard->slot_count - 1)) * row_words;
            __builtin_prefetch(slot, 1);
            __builtin_prefetch(slot + row_words - 1, 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct hl_tally_shard *shard = &tally->shards[shard_of(hashes[i])];
        if (HL_UNLIKELY(!has_room(shard->slot_count, shard->row_count + 1)) &&
            !make_room(tally, shard, 1))
            return false;
        add_row(shard, rows + i * row_words, hashes[i], key_words, row_words);
    }
    return true;
}

static HL_ALWAYS_INLINE bool add_with_sums(struct hl_tally *tally, const uint64_t *rows,
                                           size_t count, size_t sums)
{
    switch (tally->key_words) {
    case 2:
        return add_batch(tally, rows, count, 2, 2 + sums);
    case 3:
        return add_batch(tally, rows, count, 3, 3 + sums);
    case 4:
        return add_batch(tally, rows, count, 4, 4 + sums);
    case 5:
        return add_batch(tally, rows, count, 5, 5 + sums);
    default:
        return add_batch(tally, rows, count, tally->key_words, tally->key_words + sums);
    }
}

/* Compiles the common widths apart. */
static bool add_some(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    switch (tally->row_words - tally->key_words) {
    case 2:
        return add_with_sums(tally, rows, count, 2);
    case 4:
        return add_with_sums(tally, rows, count, 4);
    default:
        return add_batch(tally, rows, count, tally->key_words, tally->row_words);
    }
}

bool hl_tally_add(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    for (size_t done = 0; done < count; done += ROWS_IN_FLIGHT) {
        if (!add_some(tally, rows + done * tally->row_words, HL_MIN(count - done, ROWS_IN_FLIGHT)))
            return false;
    }
    return true;
}

bool hl_tally_merge_shard(struct hl_tally *into, struct hl_tally *from, size_t shard)
{
    struct hl_tally_shard *target = &into->shards[shard], *source = &from->shards[shard];
    if (source->row_count > target->row_count) {
        struct hl_tally_shard larger = *source;
        *source = *target;
        *target = larger;
    }
    if (source->row_count == 0)
        return true;
    /* Room for all comes first: rows arrive in order of hash, and would pile up in a full table. */
    if (!make_room(into, target, source->row_count))
        return false;
    move_rows(into, target, source);
    return true;
}

void hl_tally_free(struct hl_tally *tally)
{
    for (size_t i = 0; i < HL_TALLY_SHARDS; i++) {
        free(tally->shards[i].slots);
        tally->shards[i] = (struct hl_tally_shard){0};
    }
}
