#include "analysis/collect/tally.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/map.h"
#include "base/pages.h"
#include "base/workers.h"

enum {
    WAITING_ROWS = 64,
    FIRST_SLOT_BITS = HL_TALLY_SHARD_BITS + 7, /* a shard has room for all the rows that wait */
    CACHED_SLOT_BITS = 14,
    SLOT_BITS_FOR_THREADS = 15,
};

/* With constant widths, the loops over a row's words become straight code. */
#define EACH_WORD _Pragma("GCC unroll 8")

struct widths {
    size_t key, row;
};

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

static size_t shard_slots(unsigned slot_bits)
{
    return (size_t)1 << (slot_bits - HL_TALLY_SHARD_BITS);
}

/* The shard has room. A search wraps around within it. */
static HL_ALWAYS_INLINE void add_row(struct hl_tally *tally, uint64_t *restrict slots,
                                     unsigned bits, const uint64_t *restrict row, uint64_t hash,
                                     struct widths words)
{
    for (size_t at = (size_t)(hash >> (64 - bits));;) {
        uint64_t *slot = slots + at * words.row, difference = 0;
        EACH_WORD
        for (size_t i = 0; i < words.key; i++)
            difference |= slot[i] ^ row[i];
        if (HL_LIKELY(difference == 0)) {
            EACH_WORD
            for (size_t i = words.key; i < words.row; i++)
                slot[i] += row[i];
            return;
        }
        if (slot[0] == 0) {
            memcpy(slot, row, words.row * sizeof(*row));
            tally->row_counts[hash >> (64 - HL_TALLY_SHARD_BITS)]++;
            return;
        }
        size_t within = shard_slots(bits) - 1;
        at = (at & ~within) | ((at + 1) & within);
    }
}

static size_t shard_size(const struct hl_tally *tally)
{
    return shard_slots(tally->slot_bits) * tally->row_words * sizeof(uint64_t);
}

/* Rows lie in the order of their hashes, so both tables are gone through once, from the start. */
static void move_shard(struct hl_tally *into, const struct hl_tally *from, size_t shard)
{
    const struct widths words = {from->key_words, from->row_words};
    const uint64_t *row = from->slots + shard * shard_slots(from->slot_bits) * words.row;
    for (size_t left = shard_slots(from->slot_bits); left > 0; left--, row += words.row) {
        if (row[0] != 0)
            add_row(into, into->slots, into->slot_bits, row, hash_of(row, words.key), words);
    }
}

static size_t most_rows(unsigned slot_bits)
{
    return shard_slots(slot_bits) / 2 + shard_slots(slot_bits) / 8;
}

static size_t fullest_shard(const struct hl_tally *tally)
{
    size_t most = 0;
    for (size_t shard = 0; shard < HL_TALLY_SHARDS; shard++)
        most = HL_MAX(most, tally->row_counts[shard]);
    return most;
}

size_t hl_tally_count(const struct hl_tally *tally)
{
    size_t count = 0;
    for (size_t shard = 0; shard < HL_TALLY_SHARDS; shard++)
        count += tally->row_counts[shard];
    return count;
}

static bool grow(struct hl_tally *tally, unsigned slot_bits)
{
    struct hl_tally old = *tally;
    uint64_t *slots = hl_map_pages((size_t)1 << slot_bits, tally->row_words * sizeof(uint64_t));
    if (!slots)
        return false;
    tally->slots = slots;
    tally->slot_bits = slot_bits;
    memset(tally->row_counts, 0, sizeof(tally->row_counts));
    for (size_t shard = 0; old.slots && shard < HL_TALLY_SHARDS; shard++) {
        move_shard(tally, &old, shard);
        hl_release_pages(old.slots, (shard + 1) * shard_size(&old));
    }
    if (old.slots)
        hl_unmap_pages(old.slots, HL_TALLY_SHARDS * shard_size(&old));
    return true;
}

/* For `more` rows in any shard. */
static bool make_room(struct hl_tally *tally, size_t more)
{
    size_t fullest = fullest_shard(tally);
    unsigned bits = HL_MAX(tally->slot_bits, FIRST_SLOT_BITS);
    while (most_rows(bits) < fullest + more)
        bits++;
    tally->sure_room = most_rows(bits) - fullest;
    return bits == tally->slot_bits || grow(tally, bits);
}

/* Each row takes the place in the ring of the oldest, which is added. Zeroed rows are none. */
static HL_ALWAYS_INLINE void pass_through_ring(struct hl_tally *tally,
                                               const uint64_t *restrict rows, size_t count,
                                               struct widths words)
{
    uint64_t *slots = tally->slots, *restrict ring = tally->waiting;
    unsigned bits = tally->slot_bits;
    size_t next = tally->next_waiting;
    if (bits <= CACHED_SLOT_BITS) {
        for (const uint64_t *row = rows; row < rows + count * words.row; row += words.row)
            add_row(tally, slots, bits, row, hash_of(row, words.key), words);
        return;
    }
    for (const uint64_t *row = rows; row < rows + count * words.row; row += words.row) {
        uint64_t hash = hash_of(row, words.key);
        const uint64_t *slot = slots + (size_t)(hash >> (64 - bits)) * words.row;
        __builtin_prefetch(slot, 1);
        __builtin_prefetch(slot + words.row - 1, 1);
        uint64_t *waiting = ring + next++ % WAITING_ROWS * (1 + words.row);
        if (HL_LIKELY(waiting[1] != 0))
            add_row(tally, slots, bits, waiting + 1, waiting[0], words);
        waiting[0] = hash;
        EACH_WORD
        for (size_t i = 0; i < words.row; i++)
            waiting[1 + i] = row[i];
    }
    tally->next_waiting = next;
}

static HL_ALWAYS_INLINE void add_with_sums(struct hl_tally *tally, const uint64_t *rows,
                                           size_t count, size_t sums)
{
    size_t key = tally->key_words;
    if (key == 2)
        pass_through_ring(tally, rows, count, (struct widths){2, 2 + sums});
    else if (key == 3)
        pass_through_ring(tally, rows, count, (struct widths){3, 3 + sums});
    else if (key == 4)
        pass_through_ring(tally, rows, count, (struct widths){4, 4 + sums});
    else if (key == 5)
        pass_through_ring(tally, rows, count, (struct widths){5, 5 + sums});
    else if (key == 6)
        pass_through_ring(tally, rows, count, (struct widths){6, 6 + sums});
    else
        pass_through_ring(tally, rows, count, (struct widths){key, key + sums});
}

/* Compiles the common widths apart. */
static void add_some(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    size_t sums = tally->row_words - tally->key_words;
    if (sums == 1)
        add_with_sums(tally, rows, count, 1);
    else if (sums == 2)
        add_with_sums(tally, rows, count, 2);
    else if (sums == 4)
        add_with_sums(tally, rows, count, 4);
    else if (tally->row_words == 1)
        pass_through_ring(tally, rows, count, (struct widths){1, 1});
    else
        pass_through_ring(tally, rows, count, (struct widths){tally->key_words, tally->row_words});
}

bool hl_tally_add(struct hl_tally *tally, const uint64_t *rows, size_t count)
{
    if (count > 0 && !tally->waiting &&
        !(tally->waiting = calloc(WAITING_ROWS, (1 + tally->row_words) * sizeof(uint64_t))))
        return false;
    for (size_t done = 0; done < count; done += WAITING_ROWS) {
        size_t some = HL_MIN(count - done, WAITING_ROWS);
        if (tally->sure_room < some && !make_room(tally, some))
            return false;
        tally->sure_room -= some;
        add_some(tally, rows + done * tally->row_words, some);
    }
    return true;
}

static bool empty_ring(struct hl_tally *tally)
{
    const struct widths words = {tally->key_words, tally->row_words};
    if (!make_room(tally, WAITING_ROWS))
        return false;
    for (size_t at = 0; tally->waiting && at < WAITING_ROWS; at++) {
        const uint64_t *waiting = tally->waiting + at * (1 + words.row);
        if (waiting[1] != 0)
            add_row(tally, tally->slots, tally->slot_bits, waiting + 1, waiting[0], words);
    }
    free(tally->waiting);
    tally->waiting = NULL;
    return true;
}

struct merge {
    struct hl_tally *into;
    const struct hl_tally *from;
    atomic_size_t next_shard;
};

static bool merge_shards(void *context, unsigned worker, struct hl_error *error)
{
    (void)worker, (void)error;
    struct merge *merge = context;
    struct hl_tally *into = merge->into;
    for (size_t shard; (shard = atomic_fetch_add(&merge->next_shard, 1)) < HL_TALLY_SHARDS;) {
        /* It counts apart, since the counts of neighbouring shards share a cache line. */
        struct hl_tally own = {into->key_words, into->row_words, into->slots, into->slot_bits};
        move_shard(&own, merge->from, shard);
        into->row_counts[shard] += own.row_counts[shard];
    }
    return true;
}

bool hl_tally_merge(struct hl_tally *into, struct hl_tally *from, unsigned workers)
{
    if (!from->slots)
        return true;
    if (!empty_ring(from))
        return false;
    if (from->slot_bits > into->slot_bits) {
        struct hl_tally larger = *from;
        *from = *into;
        *into = larger;
    }
    if (!from->slots)
        return true;
    /* Most rows are in both, and no more are added, so it need only never be full. */
    unsigned bits = into->slot_bits;
    while (shard_slots(bits) - shard_slots(bits) / 16 <= fullest_shard(into) + fullest_shard(from))
        bits++;
    struct hl_error never;
    return (bits == into->slot_bits || grow(into, bits)) &&
           hl_workers_run(
               from->slot_bits < SLOT_BITS_FOR_THREADS ? 1 : HL_MIN(workers, HL_TALLY_SHARDS),
               merge_shards, &(struct merge){into, from}, &never);
}

void hl_tally_clear(struct hl_tally *tally)
{
    if (tally->slots)
        memset(tally->slots, 0, HL_TALLY_SHARDS * shard_size(tally));
    memset(tally->row_counts, 0, sizeof(tally->row_counts));
}

void hl_tally_free(struct hl_tally *tally)
{
    if (tally->slots)
        hl_unmap_pages(tally->slots, HL_TALLY_SHARDS * shard_size(tally));
    free(tally->waiting);
    *tally = (struct hl_tally){tally->key_words, tally->row_words};
}
