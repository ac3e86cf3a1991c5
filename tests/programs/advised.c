/*
 * Small programs that each have one thing to improve, or look as if they had. The argument chooses
 * one. -DAPPLY=KIND makes the change that advice of that kind asks for, with the same output.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { NOTHING, PREFETCH, HUGE_PAGES, REUSE, FLATTEN, INTERCHANGE, ALIGN };
#ifndef APPLY
#define APPLY NOTHING
#endif

#define CASE static __attribute__((noinline)) uint64_t
#define INLINE static inline __attribute__((always_inline))

enum { LINE = 64, HUGE_PAGE = 2 << 20, AHEAD = 16, WORDS = 1 << 25 };

INLINE uint64_t mix(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

/* Without advice it starts 16 bytes into a line, as malloc's large blocks do. */
INLINE void *allocate(size_t size)
{
    void *block = aligned_alloc(HUGE_PAGE, size + HUGE_PAGE);
    if (!block)
        exit(1);
    madvise(block, size + HUGE_PAGE, APPLY == HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return (char *)block + (APPLY == ALIGN ? 0 : 16);
}

INLINE uint64_t *make_table(void)
{
    uint64_t *table = allocate(WORDS * sizeof(*table));
    for (uint64_t at = 0; at < WORDS; at++)
        table[at] = mix(at);
    return table;
}

/* The keys are known ahead, and the work on each keeps the processor from running ahead. */
CASE lookups(void)
{
    const uint64_t *table = make_table();
    uint64_t sum = 0;
    for (uint64_t key = 0; key < 3000000; key++) {
        if (APPLY == PREFETCH)
            __builtin_prefetch(&table[mix(key + AHEAD) % WORDS]);
        uint64_t value = table[mix(key) % WORDS]; // LOOKUP
        for (uint64_t rounds = value % 8 + 1; rounds > 0; rounds--)
            sum += value = mix(value);
    }
    return sum;
}

/* The loop is so short that the processor overlaps its misses by itself. */
CASE gather(void)
{
    const uint64_t *table = make_table();
    uint64_t sum = 0;
    for (uint64_t key = 0; key < 30000000; key++) {
        if (APPLY == PREFETCH)
            __builtin_prefetch(&table[mix(key + AHEAD) % WORDS]);
        sum += table[mix(key) % WORDS];
    }
    return sum;
}

/* Each key comes from the value before it, so nothing can be fetched ahead. */
CASE chain(void)
{
    const uint64_t *table = make_table();
    uint64_t sum = 1;
    for (uint64_t step = 0; step < 3000000; step++)
        sum += table[mix(sum) % WORDS];
    return sum;
}

/* The hardware prefetches a sweep, and a page lasts it a long time. */
CASE sweep(void)
{
    const volatile uint64_t *table = make_table();
    uint64_t sum = 0;
    for (int round = 0; round < 30; round++) {
        for (uint64_t at = 0; at < WORDS; at += LINE / sizeof(*table))
            sum += table[at];
    }
    return sum;
}

struct link {
    uint64_t value, unused[6];
    struct link *next;
};

CASE list(void)
{
    enum { LINKS = 1 << 21, STEP = 1299709 };
    struct link *links = allocate(LINKS * sizeof(*links));
    for (uint64_t at = 0, place = 0; at < LINKS; at++) {
        uint64_t next = APPLY == FLATTEN ? at + 1 : (place * 5 + STEP) % LINKS;
        links[place] = (struct link){at, .next = at + 1 < LINKS ? &links[next] : NULL};
        place = next;
    }
    uint64_t sum = 0;
    for (int round = 0; round < 2; round++) {
        if (APPLY == FLATTEN) {
            for (uint64_t at = 0; at < LINKS; at++)
                sum += links[at].value;
        } else {
            for (const struct link *link = links; link; link = link->next)
                sum += link->value;
        }
    }
    return sum;
}

static volatile uint64_t side = 5000;

CASE columns(void)
{
    uint64_t size = side, sum = 0;
    const uint64_t *matrix = make_table();
    for (int round = 0; round < 4; round++) {
        for (uint64_t outer = 0; outer < size; outer++) {
            for (uint64_t inner = 0; inner < size; inner++)
                sum += matrix[APPLY == INTERCHANGE ? outer * size + inner : inner * size + outer] ^
                       (uint64_t)round;
        }
    }
    return sum;
}

enum { WIDTH = 4096 };

CASE fixed_columns(void)
{
    uint64_t sum = 0, (*matrix)[WIDTH] = (uint64_t(*)[WIDTH])make_table();
    for (int round = 0; round < 4; round++) {
        for (int outer = 0; outer < WIDTH; outer++) {
            for (int inner = 0; inner < WIDTH; inner++)
                sum +=
                    (APPLY == INTERCHANGE ? matrix[outer][inner] : matrix[inner][outer]) >> round;
        }
    }
    return sum;
}

CASE row_pointers(void)
{
    uint64_t size = side, sum = 0, *table = make_table(), **rows = allocate(size * sizeof(*rows));
    for (uint64_t at = 0; at < size; at++)
        rows[at] = table + at * 7919 % size * size;
    for (int round = 0; round < 4; round++, size = side) {
        for (uint64_t outer = 0; outer < size; outer++) {
            for (uint64_t inner = 0; inner < size; inner++)
                sum += APPLY == INTERCHANGE ? rows[outer][inner] : rows[inner][outer];
        }
    }
    return sum;
}

CASE scratch(void)
{
    enum { SIZE = 40 << 20, ROUNDS = 20 };
    uint64_t sum = 0;
    volatile char *buffer = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        if (APPLY != REUSE || round == 0)
            buffer = malloc(SIZE);
        for (size_t at = 0; buffer && at < SIZE; at += LINE)
            sum += (uint64_t)(buffer[at] = (char)round);
        if (APPLY != REUSE || round + 1 == ROUNDS)
            free((void *)buffer);
    }
    return sum;
}

struct particle {
    uint64_t words[4];
    uint64_t mass, charge, spin, flavour;
};

/* Each element is as large as a line, and all of it is used. */
CASE straddle(void)
{
    enum { PARTICLES = 1 << 22 };
    struct particle *particles = allocate(PARTICLES * sizeof(*particles));
    memset(particles, 1, PARTICLES * sizeof(*particles));
    uint64_t sum = 0;
    for (uint64_t key = 0; key < 15000000; key++) {
        if (APPLY == PREFETCH) {
            __builtin_prefetch(particles[mix(key + AHEAD) % PARTICLES].words);
            __builtin_prefetch(&particles[mix(key + AHEAD) % PARTICLES].flavour);
        }
        volatile struct particle *one = &particles[mix(key) % PARTICLES];
        sum += one->words[0]++ + one->words[1] + one->words[2] + one->words[3] + one->mass +
               one->charge + one->spin + one->flavour++;
    }
    return sum;
}

static volatile uint32_t bins[256];

/* Most samples land on the bins, which never leave L1. */
CASE histogram(void)
{
    for (uint64_t key = 0; key < 300000000; key++)
        bins[mix(key) % 256]++;
    return bins[0];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } cases[] = {
        {"lookups", lookups},
        {"gather", gather},
        {"chain", chain},
        {"sweep", sweep},
        {"list", list},
        {"columns", columns},
        {"scratch", scratch},
        {"straddle", straddle},
        {"histogram", histogram},
        {"fixed-columns", fixed_columns},
        {"row-pointers", row_pointers},
    };
    for (size_t at = 0; argc == 2 && at < sizeof(cases) / sizeof(*cases); at++) {
        if (strcmp(argv[1], cases[at].name) == 0)
            return printf("%llu\n", (unsigned long long)cases[at].run()) < 0;
    }
    return 2;
}
