/*
 * Walks a table whose size and pattern are known by construction.
 * Usage: tables WALK BYTES MILLISECONDS [huge]. BYTES is a power of two, from 4096.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define NOT_INLINED __attribute__((noinline))

enum { STEPS = 1 << 16, HUGE_PAGE = 2 << 20, STRIDE_WORDS = 24, HOT_WORDS = 1024 };

struct node {
    struct node *next;
    uint64_t payload[7];
};

static uint64_t *table;
static size_t words;
static long milliseconds;
static struct node *position;
static volatile uint64_t sink;

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 30;
}

/* One cycle through all places, by a generator of full period. */
static size_t successor(size_t place, size_t count)
{
    return (place * 1664525 + 1013904223) & (count - 1);
}

NOT_INLINED static uint64_t sweep(const uint64_t *from, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += from[i];
    return sum;
}

NOT_INLINED static uint64_t gather(const uint64_t *from, size_t count, uint64_t state)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < STEPS; i++)
        sum += from[next_random(&state) & (count - 1)];
    return sum + state;
}

static void sequential(void)
{
    for (size_t done = 0; done < STEPS; done += words)
        sink += sweep(table, words);
}

/* Touches one line in three. */
NOT_INLINED static void strided(void)
{
    uint64_t sum = 0;
    for (size_t done = 0; done < STEPS * STRIDE_WORDS; done += words) {
        for (size_t i = 0; i < words; i += STRIDE_WORDS)
            sum += table[i];
    }
    sink = sum;
}

/* Down the columns of a matrix, whose width the compiler does not know. */
NOT_INLINED static void columns(void)
{
    size_t width = (size_t)1 << (__builtin_ctzll(words) / 2);
    uint64_t sum = 0;
    for (size_t done = 0; done < STEPS; done += words) {
        for (size_t column = 0; column < width; column += 8) {
            for (size_t i = column; i < words; i += width)
                sum += table[i];
        }
    }
    sink = sum;
}

static void random_reads(void)
{
    sink = gather(table, words, sink);
}

NOT_INLINED static void random_updates(void)
{
    uint64_t state = sink, *to = table;
    for (size_t i = 0, mask = words - 1; i < STEPS; i++)
        to[next_random(&state) & mask]++;
    sink = state;
}

static void link_nodes(void)
{
    size_t count = words * sizeof(*table) / sizeof(struct node);
    position = (struct node *)table;
    for (size_t i = 0; i < count; i++)
        position[i].next = &position[successor(i, count)];
}

NOT_INLINED static void chase(void)
{
    struct node *node = position;
    for (size_t i = 0; i < STEPS; i++)
        node = node->next;
    position = node;
}

static void link_indices(void)
{
    for (size_t i = 0; i < words / 8; i++)
        table[8 * i] = 8 * successor(i, words / 8);
}

NOT_INLINED static void chase_indices(void)
{
    uint64_t index = sink;
    for (size_t i = 0; i < STEPS; i++)
        index = table[index];
    sink = index;
}

NOT_INLINED static void one_line(void)
{
    for (size_t i = 0; i < STEPS; i++)
        __atomic_fetch_add(&table[0], 1, __ATOMIC_SEQ_CST);
}

static void walk_for(void (*walk)(void), long duration)
{
    clock_t end = clock() + duration * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        walk();
}

static void hot_reads(void)
{
    sink = gather(table, words < HOT_WORDS ? words : HOT_WORDS, sink);
}

/* A quarter of the time on the first 8 KiB, then the rest on all of it. */
static void phases(void)
{
    walk_for(hot_reads, milliseconds / 4);
    walk_for(random_reads, milliseconds - milliseconds / 4);
}

static uint64_t *make_table(int advice)
{
    size_t size = words * sizeof(uint64_t);
    uint64_t *made = aligned_alloc(size < HUGE_PAGE ? 4096 : HUGE_PAGE, size);
    if (!made)
        exit(1);
    madvise(made, size, advice);
    /* Pages that were never written would all be the one page of zeros. */
    for (size_t i = 0; i < words; i += 4096 / sizeof(*made))
        made[i] = 0;
    return made;
}

static const struct {
    const char *name;
    void (*walk)(void);
    void (*prepare)(void);
} walks[] = {
    {"sequential", sequential},
    {"strided", strided},
    {"columns", columns},
    {"random", random_reads},
    {"updates", random_updates},
    {"chase", chase, link_nodes},
    {"index-chase", chase_indices, link_indices},
    {"one-line", one_line},
    {"phases", phases},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc >= 4 && i < sizeof(walks) / sizeof(walks[0]); i++) {
        if (strcmp(argv[1], walks[i].name) != 0)
            continue;
        words = strtoull(argv[2], NULL, 10) / sizeof(*table);
        milliseconds = strtol(argv[3], NULL, 10);
        table = make_table(argc > 4 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        if (walks[i].prepare)
            walks[i].prepare();
        walk_for(walks[i].walk, milliseconds);
        return 0;
    }
    return 2;
}
