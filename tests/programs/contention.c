/*
 * Two threads that contend in the way that -DCASE names. With -DFIXED, the remedy that `sharing`
 * gives for it has been applied. Each runs on its own CPU, and they work in step, so that they run
 * at once on a busy machine too. They work for MILLISECONDS, however fast the CPU is. The line of
 * `pace` is contended in every case.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef FIXED
#define ALIGNED alignas(64)
#define IS_FIXED 1
#else
#define ALIGNED
#define IS_FIXED 0
#endif

#define SECOND 1000000000L
#define MOST_TRIES 100
#ifndef MILLISECONDS
#define MILLISECONDS 60
#endif
#ifndef ROUNDS
#define ROUNDS 5000
#endif

#define COUNT(counter) atomic_fetch_add(counter, 1)

/* malloc starts blocks anywhere in a line. This takes one that starts 16 bytes in. */
__attribute__((always_inline)) static inline void *allocate(size_t size)
{
    if (IS_FIXED)
        return memset(aligned_alloc(64, (size + 63) / 64 * 64), 0, size);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        void *block = calloc(1, size);
        volatile uintptr_t address = (uintptr_t)block;
        if (address % 64 == 16)
            return block;
    }
    abort();
}

#if defined(FIELDS)
struct pair {
    atomic_long left;
    ALIGNED atomic_long right;
};
alignas(64) struct pair pair;
#define WORK(me) COUNT((me) ? &pair.right : &pair.left)

#elif defined(ELEMENTS) || defined(MISALIGNED)
struct slot {
#ifdef ELEMENTS
    ALIGNED atomic_long first;
#else
    alignas(64) atomic_long first;
    long unused[6];
#endif
    atomic_long last;
};
struct slot *slots;
#define PREPARE() (slots = allocate(2 * sizeof(struct slot)))
#define WORK(me) COUNT((me) ? &slots[1].first : &slots[0].last)

#elif defined(OBJECTS)
struct counter {
    atomic_long count;
};
struct counter *counters[2];
static void prepare(void)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        counters[0] = counters[1];
        counters[1] = IS_FIXED ? aligned_alloc(64, 64) : malloc(sizeof(struct counter));
        if (counters[0] && (IS_FIXED || (uintptr_t)counters[0] / 64 == (uintptr_t)counters[1] / 64))
            return;
    }
    abort();
}
#define PREPARE() prepare()
#define WORK(me) COUNT(&counters[me]->count)

#elif defined(COUNTER)
struct {
    alignas(64) atomic_long count;
} totals[2];
#define WORK(me) COUNT(&totals[IS_FIXED ? (me) : 0].count)

#elif defined(MUTEX) || defined(SPIN_LOCK)
struct account {
#ifdef MUTEX
    alignas(64) pthread_mutex_t guard;
#define LOCK pthread_mutex_lock
#define UNLOCK pthread_mutex_unlock
#else
    alignas(64) pthread_spinlock_t guard;
#define LOCK pthread_spin_lock
#define UNLOCK pthread_spin_unlock
#define PREPARE() \
    (pthread_spin_init(&accounts[0].guard, 0), pthread_spin_init(&accounts[1].guard, 0))
#endif
    long balance;
} accounts[2];

__attribute__((noipa)) static long deposit(struct account *account)
{
    LOCK(&account->guard);
    long balance = ++account->balance;
    UNLOCK(&account->guard);
    return balance;
}
#define WORK(me) deposit(&accounts[IS_FIXED ? (me) : 0])

#elif defined(FLAG_LOCK)
struct {
    alignas(64) atomic_flag busy;
} accounts[2];

__attribute__((noipa)) static void deposit(atomic_flag *flag)
{
    while (atomic_flag_test_and_set(flag)) {
    }
    atomic_flag_clear(flag);
}
#define WORK(me) deposit(&accounts[IS_FIXED ? (me) : 0].busy)

#elif defined(REFERENCES)
struct {
    alignas(64) atomic_long refcount;
} table;
#define WORK(me) (IS_FIXED && (step > 1 || round > 0) ? COUNT(&own) : COUNT(&table.refcount))

#elif defined(RANGES)
/* Each thread works at its end of the border between their parts. */
enum { BORDER = IS_FIXED ? 512 : 508 };
alignas(64) atomic_long cells[1024];
#define WORK(me) COUNT(&cells[BORDER - 2 + 2 * (me) + round % 2])

#elif defined(QUEUE)
struct {
    alignas(64) atomic_long head;
    ALIGNED atomic_long tail;
} queue;

/* Long enough for the other thread to take the line, so that loads wait for it too. */
__attribute__((noipa)) static long compute(long seed)
{
    for (int round = 0; round < 6; round++)
        seed = (seed + 1234567) / (seed % 5 + 2);
    return seed;
}

__attribute__((noipa)) static long advance(atomic_long *own, atomic_long *other, long round)
{
    long seen = IS_FIXED && round > 0 ? 0 : atomic_load(other);
    return compute(atomic_fetch_add(own, seen & 1));
}
#define WORK(me) advance((me) ? &queue.head : &queue.tail, (me) ? &queue.tail : &queue.head, round)

#elif defined(QUIET_WRITER)
/* The writer waits only for its divisions, so no timer sample falls on its store. */
struct {
    alignas(64) atomic_int limit;
    ALIGNED volatile int progress;
} settings;

__attribute__((noipa)) static void compute(unsigned long seed)
{
    settings.progress = 1;
    for (int round = 0; round < 6; round++)
        __asm__ volatile("" : : "r"(seed = (seed + 1234567) / (seed % 5 + 2)));
}

__attribute__((noipa)) static void read_limit(void)
{
    for (int round = 0; round < 64; round++)
        (void)atomic_load(&settings.limit);
}
#define WORK(me) ((me) ? compute((unsigned long)round) : read_limit())
#endif

#ifndef PREPARE
#define PREPARE()
#endif

struct {
    alignas(64) atomic_long arrivals;
    atomic_long last_step; /* 0 until it is known */
} pace;

static long nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* If the other has lost its CPU, both sleep until the same moment, and so wake up together. */
static void wait_for_other(long step)
{
    enum { PATIENCE = 500000, TICK = 4000000 };
    COUNT(&pace.arrivals);
    for (long start = nanoseconds(CLOCK_MONOTONIC); pace.arrivals < 2 * step;) {
        long now = nanoseconds(CLOCK_MONOTONIC), next = (now / TICK + 1) * TICK;
        if (now - start < PATIENCE)
            continue;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){next / SECOND, next % SECOND}, NULL);
        start = nanoseconds(CLOCK_MONOTONIC);
    }
}

static void move_to_cpu(long rank)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof(allowed), &allowed);
    CPU_ZERO(&one);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && rank-- == 0)
            CPU_SET(cpu, &one);
    }
    sched_setaffinity(0, sizeof(one), &one);
}

static void *work(void *argument)
{
    long me = (long)argument;
    __attribute__((unused)) atomic_long own = 0;
    move_to_cpu(me);
    for (long step = 1, worked = 0; pace.last_step == 0 || step <= pace.last_step; step++) {
        wait_for_other(step);
        long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        for (long round = 0; round < ROUNDS; round++)
            WORK(me);
        worked += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
        /* The other may have begun to wait for the next step. */
        if (me == 0 && pace.last_step == 0 && worked > MILLISECONDS * SECOND / 1000)
            pace.last_step = step + 1;
    }
    return NULL;
}

int main(void)
{
    pthread_t other;
    PREPARE();
    if (pthread_create(&other, NULL, work, (void *)1) != 0)
        return 1;
    work(NULL);
    return pthread_join(other, NULL);
}
