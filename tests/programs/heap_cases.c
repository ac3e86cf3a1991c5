/* Each probe's label is the function that allocated what it points at, unless it says otherwise. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "heap_probe.h"

/* The barrier keeps the call from becoming a jump, which would hide the function. */
#define ALLOCATOR(name, call)           \
    SITE static char *name(size_t size) \
    {                                   \
        char *block = call;             \
        __asm__("" : "+r"(block));      \
        return block;                   \
    }

static const char *volatile text = "some text to copy";
static void *volatile old_block;

ALLOCATOR(first, malloc(size))
ALLOCATOR(second, malloc(size))
ALLOCATOR(zeroed, calloc(size, 1))
ALLOCATOR(aligned, aligned_alloc(256, size))
ALLOCATOR(old_aligned, memalign(64, size))
ALLOCATOR(resized, realloc(old_block, size))
ALLOCATOR(resized_array, reallocarray(old_block, size, 1))
ALLOCATOR(copied, strndup(text, size))
ALLOCATOR(mapped, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))

SITE static char *posix_aligned(size_t size)
{
    void *block;
    return posix_memalign(&block, 128, size) == 0 ? block : NULL;
}

SITE static char *printed(void)
{
    char *result;
    return asprintf(&result, "%s %d", text, 1) > 0 ? result : NULL;
}

static void family(void)
{
    probe("first", first(100) + 99);
    probe("zeroed", zeroed(5000) + 10);
    probe("aligned", aligned(512));
    probe("old_aligned", old_aligned(48));
    probe("posix_aligned", posix_aligned(300));
    old_block = second(10);
    probe("resized", (old_block = resized(100000)) + 50000);
    probe("resized_array", resized_array(40));
    for (int round = 0; round < 3; round++) {
        probe("copied", copied(100));
        probe("printed", printed());
    }
    for (int round = 0; round < 4; round++) {
        char *pair[] = {first(8), second(8)};
        probe("first", pair[0]);
        probe("second", pair[1]);
    }
}

static void reuse(void)
{
    const size_t sizes[] = {24, 3000, 20000, 64 << 20};
    for (int round = 0; round < 16; round++) {
        size_t size = sizes[round / 4];
        char *block = round % 2 ? second(size) : first(size);
        probe(round % 2 ? "second" : "first", block + size - 1);
        free(block);
    }
    char *large = first(50000);
    uintptr_t address = (uintptr_t)large + 40000;
    free(large);
    probe("nothing", (void *)address);
    address = (uintptr_t)(old_block = first(200));
    free(old_block);
    probe("freed", (void *)address);
}

static void mappings(void)
{
    size_t page = (size_t)getpagesize();
    char *region = mapped(16 * page);
    probe("mapped", region + 3 * page);
    munmap(region, 4 * page);
    munmap(region + 12 * page, 4 * page);
    probe("nothing", region + 3 * page);
    probe("mapped", region + 4 * page);
    probe("nothing", region + 12 * page);
    region = mremap(region + 4 * page, 8 * page, 4096 * page, MREMAP_MAYMOVE);
    probe("mapped", region + 4000 * page);
}

static __thread long per_thread[8] = {1};

static void *churn(void *argument)
{
    int local = 0;
    probe("stack", &local);
    probe("thread-local", &per_thread[3]);
    for (int round = 0; round < 20000; round++) {
        char *block = argument ? second(40) : first(40);
        if (round % 1000 == 0)
            probe(argument ? "second" : "first", block);
        free(block);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t workers[6];
    for (uintptr_t index = 0; index < 6; index++)
        pthread_create(&workers[index], NULL, churn, (void *)(index % 2));
    for (int index = 0; index < 6; index++)
        pthread_join(workers[index], NULL);
    probe("thread-local", &per_thread[3]);
}

static void processes(void)
{
    char *inherited[] = {first(64), first(1 << 20)};
    if (fork() == 0) {
        probe("first", inherited[0]);
        probe("first", inherited[1]);
        free(inherited[0]);
        probe("second", second(64));
        execl("/proc/self/exe", "heap_cases", "mappings", NULL);
        abort();
    }
    wait(NULL);
    probe("first", inherited[0]);
}

static void map_in_handler(int number)
{
    (void)number;
    munmap(mapped(4096), 4096);
}

static void signals(void)
{
    signal(SIGALRM, map_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int round = 0; round < 500000; round++)
        free(first(32));
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    probe("second", second(1 << 16));
}

/* What the program can see must not change. */
static void transparency(void)
{
    errno = EDOM;
    char *copy = copied(100);
    if (errno != EDOM || dlopen("no-such-library", RTLD_NOW))
        abort();
    old_block = aligned(256);
    old_block = resized(9000);
    if (!dlerror() || first(SIZE_MAX / 4) || errno != ENOMEM)
        abort();
    probe("copied", copy);
}

/* Nothing in its name says that it is a wrapper. */
ALLOCATOR(wrapped, first(size))
ALLOCATOR(one_user, wrapped(size))
ALLOCATOR(other_user, wrapped(size))

/* The two users are never at their peaks together. */
static void peaks(void)
{
    static char *blocks[30];
    for (volatile int round = 0; round < 60; round++) {
        for (volatile int at = 0; at < 30; at++)
            blocks[at] = at < 10 || round % 2 ? (round % 2 ? one_user : other_user)(8000) : NULL;
        if (round >= 58)
            probe("first", blocks[0]);
        for (int at = 0; at < 30; at++)
            free(blocks[at]);
    }
}

enum { NODES = 300000 };

/* Each node takes the address of a dozen temporaries. */
SITE static void burst(void)
{
    static char *nodes[NODES];
    for (int at = 0; at < NODES; at++) {
        for (int round = 0; round < 12; round++)
            free(second(20));
        nodes[at] = first(24);
    }
    for (int at = 0; at < NODES; at += NODES / 50)
        probe("first", nodes[at]);
}

static void flood(void)
{
    static char *blocks[20000];
    char *kept = zeroed(9000);
    for (int round = 0; round < 300; round++) {
        for (volatile int at = 0; at < 20000; at++)
            blocks[at] = second(48);
        if (round == 299)
            probe("untracked", blocks[10000]);
        for (int at = 0; at < 20000; at++)
            free(blocks[at]);
    }
    probe("zeroed", kept);
    for (volatile int round = 0; round < 3000000; round++) {
        char *block = copied(100);
        if (round == 0)
            old_block = block;
        free(block);
    }
    probe("untracked", old_block);
    burst();
}

/* A size that nothing else uses, so the address is taken again and again by one site. */
static void sampled(void)
{
    for (volatile int round = 0; round < 4000000; round++) {
        char *block = first(700);
        if (round == 0)
            probe("first", block);
        free(block);
    }
}

/* Midway, a block of another site lies across two temporaries, and its free is not logged. */
static void straddled(void)
{
    enum { ROUNDS = 1000000 };
    for (volatile int round = 0; round <= ROUNDS; round++) {
        bool straddles = round == ROUNDS - 1;
        char *front = second(straddles ? 1100 : 2200);
        char *back = straddles ? first(2200) : second(1100);
        if (round == ROUNDS) {
            probe("second", front + 1500);
            probe("second", back + 8);
        }
        free(back);
        free(front);
    }
}

static unsigned random_below(unsigned limit)
{
    return (unsigned)random() % limit;
}

struct shuffled_block {
    char *start;
    size_t size;
    const char *site;
};

static void replace_block(struct shuffled_block *block, unsigned size_bits)
{
    size_t size = 1 + random_below(16U << random_below(size_bits - 3));
    unsigned way = random_below(8);
    if (way < 2) {
        old_block = block->start;
        *block = (struct shuffled_block){resized(size), size, "resized"};
        return;
    }
    free(block->start);
    *block = way == 2   ? (struct shuffled_block){0}
             : way == 3 ? (struct shuffled_block){aligned(size), size, "aligned"}
             : way < 6  ? (struct shuffled_block){first(size), size, "first"}
                        : (struct shuffled_block){second(size), size, "second"};
}

/* Phases of PHASE_STEPS, each with its own sizes and its own number of blocks that change. */
static void shuffled(void)
{
    enum { BLOCKS = 4096, PHASES = 40, PROBES_IN_PHASE = 50 };
    static struct shuffled_block blocks[BLOCKS];
    unsigned steps = (unsigned)strtoul(getenv("PHASE_STEPS"), NULL, 10);
    srandom((unsigned)strtoul(getenv("SEED"), NULL, 10));
    for (int phase = 0; phase < PHASES; phase++) {
        unsigned changing = BLOCKS >> random_below(12), size_bits = 6 + random_below(12);
        for (unsigned step = 0; step < steps; step++) {
            replace_block(&blocks[random_below(changing)], size_bits);
            if (step % (steps / PROBES_IN_PHASE) != 0)
                continue;
            const struct shuffled_block *block =
                &blocks[random_below(random() % 2 ? changing : BLOCKS)];
            if (block->start)
                probe(block->site, block->start + random_below((unsigned)block->size));
        }
    }
}

SITE static void own_entry_points(void)
{
    void *(*allocate)(size_t, int) = dlsym(RTLD_DEFAULT, getenv("ENTRY_POINT"));
    char *block = allocate(100, 0);
    probe("own_entry_points", block);
    probe("allocator", block + 2000);
    probe("own_entry_points", allocate(100000, 0));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"family", family},
                 {"reuse", reuse},
                 {"mappings", mappings},
                 {"threads", threads},
                 {"signals", signals},
                 {"processes", processes},
                 {"transparency", transparency},
                 {"peaks", peaks},
                 {"burst", burst},
                 {"flood", flood},
                 {"sampled", sampled},
                 {"straddled", straddled},
                 {"shuffled", shuffled},
                 {"own_entry_points", own_entry_points}};
    for (size_t index = 0; index < sizeof(cases) / sizeof(cases[0]); index++) {
        if (argc == 2 && strcmp(argv[1], cases[index].name) == 0)
            cases[index].run();
    }
    return 0;
}
