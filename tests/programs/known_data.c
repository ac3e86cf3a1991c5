/*
 * Loops whose time goes to data that is known by construction.
 * Usage: known_data WORKLOAD MILLISECONDS. Prints the address and size of that data.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define LARGE_WORDS (1 << 23) /* 64 MiB */
#define SMALL_WORDS 64
#ifndef LOCAL_WORDS /* every start clears these, which in a VM can take a tenth of a second */
#define LOCAL_WORDS (1 << 22)
#endif
#define NODE_COUNT (1 << 20)
#define STEPS (1 << 18)
#define WORDS_PER_PAGE 512
#define NOT_INLINED __attribute__((noinline))

struct node {
    struct node *next;
    uint64_t payload[7];
};

uint64_t large[LARGE_WORDS];
uint64_t small[SMALL_WORDS];
_Thread_local uint64_t thread_local_table[LOCAL_WORDS];
_Alignas(64) volatile uint64_t counters[8];

static uint64_t *pointers[STEPS];
static struct node *nodes;
static struct node *position;
static volatile uint64_t sink;
static uint64_t seed = 1;
static long milliseconds;

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static void announce(const volatile void *data, size_t size)
{
    printf("%p %zu\n", (const void *)data, size);
}

/* Pages that were never written would all be the one page of zeros, which stays in the cache. */
static void touch(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i += WORDS_PER_PAGE)
        words[i] = i;
    announce(words, count * sizeof(*words));
}

static void prepare_large(void)
{
    touch(large, LARGE_WORDS);
}

static void prepare_thread_local(void)
{
    touch(thread_local_table, LOCAL_WORDS);
}

static void prepare_counters(void)
{
    announce(counters, sizeof(counters));
}

/* One cycle through all places, by a generator of full period. */
static size_t successor(size_t place, size_t count)
{
    return (place * 1664525 + 1013904223) % count;
}

static void prepare_pointers(void)
{
    prepare_large();
    for (size_t i = 0; i < STEPS; i++) {
        pointers[i] = &large[next_random(&seed) % LARGE_WORDS];
        *pointers[i] = seed;
    }
}

/* Compilers load the word into the register that held its address. */
NOT_INLINED static void follow_pointers(void)
{
    uint64_t sum = 0, factor = seed;
    for (size_t i = 0; i < STEPS; i++)
        sum += *pointers[i] >> (factor & 7);
    sink = sum;
}

static void prepare_indices(void)
{
    for (size_t i = 0; i < LARGE_WORDS; i++)
        large[i] = successor(i, LARGE_WORDS);
    announce(large, sizeof(large));
}

static void prepare_list(void)
{
    position = nodes = malloc(NODE_COUNT * sizeof(*nodes));
    if (!nodes)
        exit(1);
    for (size_t i = 0; i < NODE_COUNT; i++)
        nodes[i].next = &nodes[successor(i, NODE_COUNT)];
    announce(nodes, NODE_COUNT * sizeof(*nodes));
}

NOT_INLINED static void gather(void)
{
    uint64_t state = seed;
    uint64_t sum = 0;
    for (size_t i = 0; i < STEPS; i++)
        sum += large[next_random(&state) % LARGE_WORDS] + small[i % SMALL_WORDS];
    seed = state;
    sink = sum;
}

NOT_INLINED static void scatter(void)
{
    uint64_t state = seed;
    for (size_t i = 0; i < STEPS; i++)
        large[next_random(&state) % LARGE_WORDS] = small[i % SMALL_WORDS];
    seed = state;
}

NOT_INLINED static void search(void)
{
    uint64_t state = seed;
    for (size_t i = 0; i < STEPS; i++) {
        if (large[next_random(&state) % LARGE_WORDS] == state)
            sink = i;
    }
    seed = state;
}

NOT_INLINED static void chase(void)
{
    struct node *node = position;
    for (size_t i = 0; i < STEPS; i++)
        node = node->next;
    position = node;
}

NOT_INLINED static void chase_indices(void)
{
    uint64_t index = sink;
    for (size_t i = 0; i < STEPS; i++)
        index = large[index];
    sink = index;
}

NOT_INLINED static void stream(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < LARGE_WORDS; i++)
        sum += large[i];
    sink = sum;
}

NOT_INLINED static void locked_add(void)
{
    for (size_t i = 0; i < STEPS; i++)
        __atomic_fetch_add(&counters[0], 1, __ATOMIC_SEQ_CST);
}

NOT_INLINED static void gather_thread_local(void)
{
    uint64_t state = seed;
    uint64_t sum = 0;
    for (size_t i = 0; i < STEPS; i++)
        sum += thread_local_table[next_random(&state) % LOCAL_WORDS];
    seed = state;
    sink = sum;
}

#ifdef __x86_64__
NOT_INLINED static void copy_strings(void)
{
    static char staging[16384];
    for (size_t offset = 0; offset < sizeof(large); offset += sizeof(staging)) {
        char *to = staging;
        const char *from = (const char *)large + offset;
        size_t count = sizeof(staging);
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    }
}

/* The instruction after the update is also the target of a branch that is never taken. */
NOT_INLINED static void update_before_target(void)
{
    uint64_t state = seed;
    for (size_t i = 0; i < STEPS; i++) {
        __asm__ volatile("   jmp 2f\n"
                         "0: lock incq %0\n"
                         "1: jmp 3f\n"
                         "2: cmpq $0, %1\n"
                         "   jne 1b\n"
                         "   jmp 0b\n"
                         "3:"
                         : "+m"(*(volatile uint64_t *)&large[next_random(&state) % LARGE_WORDS])
                         : "m"(small[0])
                         : "cc");
    }
    seed = state;
}
#endif

static void prepare_fresh_pages(void)
{
    announce(large, sizeof(large));
}

NOT_INLINED static void touch_fresh_pages(void)
{
    uint64_t *pages = large + WORDS_PER_PAGE - (uintptr_t)large / sizeof(*large) % WORDS_PER_PAGE;
    size_t count = LARGE_WORDS - WORDS_PER_PAGE;
    madvise(pages, count * sizeof(*pages), MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i += WORDS_PER_PAGE)
        pages[i] = i;
    madvise(pages, count * sizeof(*pages), MADV_DONTNEED);
}

static void *count_up(void *counter)
{
    for (size_t i = 0; i < 64 * STEPS; i++)
        ++*(volatile uint64_t *)counter;
    return NULL;
}

NOT_INLINED static void share_falsely(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, count_up, (void *)&counters[1]) != 0)
        exit(1);
    count_up((void *)&counters[0]);
    pthread_join(other, NULL);
}

static const struct workload {
    const char *name;
    void (*prepare)(void);
    void (*step)(void);
} workloads[] = {
    {"gather", prepare_large, gather},
    {"scatter", prepare_large, scatter},
    {"search", prepare_large, search},
    {"chase", prepare_list, chase},
    {"index-chase", prepare_indices, chase_indices},
    {"pointers", prepare_pointers, follow_pointers},
    {"stream", prepare_large, stream},
    {"locked-add", prepare_counters, locked_add},
    {"thread-local", prepare_thread_local, gather_thread_local},
    {"false-sharing", prepare_counters, share_falsely},
    {"fresh-pages", prepare_fresh_pages, touch_fresh_pages},
#ifdef __x86_64__
    {"rep-movs", prepare_large, copy_strings},
    {"jump-target", prepare_large, update_before_target},
#endif
};

static void run(const struct workload *workload)
{
    workload->prepare();
    clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        workload->step();
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof(workloads) / sizeof(workloads[0]); i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            milliseconds = strtol(argv[2], NULL, 10);
            run(&workloads[i]);
            return 0;
        }
    }
    fprintf(stderr, "usage: known_data WORKLOAD MILLISECONDS\n");
    return 2;
}
