#include "analysis/collect/tally.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/map.h"
#include "base/pages.h"
#include "base/workers.h"

enum { FIRST_SLOT_COUNT = 16, ROWS_IN_FLIGHT = 64, LEAST_ROWS_FOR_THREADS = 256 /* of a shard */ };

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

static HL_ALWAYS_INLINE uint64_t *first_slot(const struct hl_tally_shard *shard, uint64_t hash,
                                             size_t row_words)
{
    return shard->slots + ((size_t)hash & (shard->slot_count - 1)) * row_words;
}

static HL_ALWAYS_INLINE void add_row(struct hl_tally_shard *shard, const uint64_t *restrict row,
                                     uint64_t *slot, size_t key_words, size_t row_words)
{
    for (;;) {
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
        slot += row_words;
        if (slot == shard->slots + shard->slot_count * row_words)
            slot = shard->slots;
    }
}

static void move_rows(const struct hl_tally *tally, struct hl_tally_shard *into,
                      struct hl_tally_shard *from)
{
    for (size_t i = 0; i < from->slot_count; i++) {
        const uint64_t *row = from->slots + i * tally->row_words;
        if (row[0] != 0)
            add_row(into, row, first_slot(into, hash_of(row, tally->key_words), tally->row_words),
                    tally->key_words, tally->row_words);
    }
    free(from->slots);
    *from = (struct hl_tally_shard){0};
}

static size_t most_rows(size_t slot_count)
{
    return slot_count / 2 + slot_count / 8;
}

static bool make_room(const struct hl_tally *tally, struct hl_tally_shard *shard, size_t more)
{
    struct hl_tally_shard larger = {.slot_count = HL_MAX(shard->slot_count, FIRST_SLOT_COUNT)};
    while (most_rows(larger.slot_count) < shard->row_count + more)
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

/* Every shard has room for them all. */
static HL_ALWAYS_INLINE void add_batch(struct hl_tally *tally, const uint64_t *rows, size_t count,
                                       size_t key_words, size_t row_words)
{
    struct {
        struct hl_tally_shard *shard;
        uint64_t *slot;
    } places[ROWS_IN_FLIGHT];
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hash_of(rows + i * row_words, key_words);
        places[i].shard = &tally->shards[shard_of(hash)];
        places[i].slot = first_slot(places[i].shard, hash, row_words);
        __builtin_prefetch(places[i].slot, 1);
        __builtin_prefetch(places[i].slot + row_words - 1, 1);
    }
    for (size_t i = 0; i < count; i++)
        add_row(places[i].shard, rows + i * row_words, places[i].slot, key_words, row_words);
}

static bool make_room_in_all(struct hl_tally *tally)
{
    size_t least = SIZE_MAX;
    for (struct hl_tally_shard *shard = tally->shards; shard < tally->shards + HL_TALLY_SHARDS;
         shard++) {
        if (!make_room(tally, shard, ROWS_IN_FLIGHT))
            return false;
        least = HL_MIN(least, most_rows(shard->slot_count) - shard->row_count);
    }
    tally->sure_room = least;
    return true;
}

static HL_ALWAYS_INLINE void add_with_sums(struct hl_tally *tally, const uint64_t *rows,
                                           size_t count, size_t sums)
{
    switch (tally->key_words) {
    case 2:
        add_batch(tally, rows, count, 2, 2 + sums);
        break;
    case 3:
        add_batch(tally, rows, count, 3, 3 + sums);
        break;
    case 4:
        add_batch(tally, rows, count, 4, 4 + sums);
        break;
    case 5:
        add_batch(tally, rows, count, 5, 5 + sums);
        break;
    default:
        add_batch(tally, rows, count, tally->key_words, tally->key_words + sums);
        break;
    }
}

/* Compiles the common widths apart. */
static void add_some(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    switch (tally->row_words - tally->key_words) {
    case 2:
        add_with_sums(tally, rows, count, 2);
        break;
    case 4:
        add_with_sums(tally, rows, count, 4);
        break;
    default:
        add_batch(tally, rows, count, tally->key_words, tally->row_words);
        break;
    }
}

bool hl_tally_add(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    for (size_t done = 0; done < count; done += ROWS_IN_FLIGHT) {
        size_t some = HL_MIN(count - done, ROWS_IN_FLIGHT);
        if (tally->sure_room < some && !make_room_in_all(tally))
            return false;
        tally->sure_room -= some;
        add_some(tally, rows + done * tally->row_words, some);
    }
    return true;
}

static bool merge_shard(struct hl_tally *into, struct hl_tally *from, size_t shard)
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

struct merge {
    struct hl_tally *into, *from;
    atomic_size_t next_shard;
};

static bool merge_shards(void *context, unsigned worker, struct hl_error *error)
{
    (void)worker;
    struct merge *merge = context;
    for (size_t shard; (shard = atomic_fetch_add(&merge->next_shard, 1)) < HL_TALLY_SHARDS;) {
        if (!merge_shard(merge->into, merge->from, shard))
            return hl_fail_memory(error);
    }
    return true;
}

bool hl_tally_merge(struct hl_tally *into, struct hl_tally *from, unsigned workers)
{
    bool is_large =
        HL_MIN(into->shards->row_count, from->shards->row_count) >= LEAST_ROWS_FOR_THREADS;
    struct hl_error only_memory;
    return hl_workers_run(is_large ? HL_MIN(workers, HL_TALLY_SHARDS) : 1, merge_shards,
                          &(struct merge){into, from}, &only_memory);
}

void hl_tally_free(struct hl_tally *tally)
{
    tally->sure_room = 0;
    for (size_t i = 0; i < HL_TALLY_SHARDS; i++) {
        free(tally->shards[i].slots);
        tally->shards[i] = (struct hl_tally_shard){0};
    }
}
