/*
 * Structs whose best layout is known by construction. Usage: layouts CASE OBJECTS VISITS
 * It prints a checksum, and the seconds that the visits took.
 * After a split of struct NAME, -DSPLIT_NAME puts its cold fields in an array of their own.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CASE static __attribute__((noinline)) long
#define ARRAY(name) calloc(count, sizeof(*(name)))

static size_t count, visits;
static struct timespec started;
static void *volatile escaped;

static void start_clock(void *objects)
{
    escaped = objects;
    clock_gettime(CLOCK_MONOTONIC, &started);
}

static size_t scatter(uint64_t number)
{
    number *= UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)((number ^ number >> 29) % (UINT64_C(1) << 32) * count >> 32);
}

/* Three lines for each look-up, where one would do. `quantity` follows `price` on its line. */
struct order {
    long id;
    char customer[72];
    long price;
    long quantity;
    char note[88];
    long tax;
    long created;
    char address[56];
};

CASE orders(void)
{
    struct order *all = ARRAY(all);
    for (size_t at = 0; at < count; at++)
        all[at].id = all[at].price = all[at].quantity = all[at].tax = all[at].created = (long)at;
    start_clock(all);
    long sum = 0;
    for (size_t at = 0; at < visits; at++) {
        const struct order *order = &all[scatter(at)];
        sum += order->id + order->price * order->quantity + order->tax;
    }
    return sum + all[1].created;
}

/* Each is allocated alone, so it cannot be split. */
struct link {
    struct link *next;
    char name[120];
    long key;
    char value[120];
    long hits;
};

CASE links(void)
{
    struct link **all = ARRAY(all);
    for (size_t at = 0; at < count; at++) {
        all[at] = calloc(1, sizeof(struct link));
        all[at]->key = (long)at;
    }
    for (size_t at = 0; at < count; at++)
        all[at]->next = all[scatter(at)];
    start_clock(all);
    long sum = 0;
    for (size_t at = 0; at < visits / 4; at++) {
        struct link *link = all[scatter(at + count)];
        for (volatile int step = 0; step < 4; step++, link = link->next)
            sum += link->key + link->hits++;
    }
    return sum;
}

/* The first takes most of the wait, and all are read each time. */
struct point {
    double energy, total, elastic, absorbed, fission, neutrons;
};

CASE points(void)
{
    struct point *all = ARRAY(all);
    for (size_t at = 0; at < count; at++)
        all[at] = (struct point){1, 2, 3, 4, 5, 6};
    start_clock(all);
    double sum = 0;
    for (size_t at = 0; at < visits; at++) {
        const struct point *point = &all[scatter(at)];
        sum += point->energy * point->total + point->elastic / point->absorbed +
               point->fission * point->neutrons;
    }
    return (long)sum;
}

/* Every field is used, and 21 bytes are holes. */
struct reading {
    char sensor;
    long time;
    char unit;
    long value;
    char quality;
};

CASE readings(void)
{
    struct reading *all = ARRAY(all);
    for (size_t at = 0; at < count; at++)
        all[at].value = (long)at;
    start_clock(all);
    long sum = 0;
    for (size_t round = 0; round < visits / count; round++, escaped = all) {
        for (const volatile struct reading *at = all; at < all + count; at++)
            sum += at->sensor + at->time + at->unit + at->value + at->quality;
    }
    return sum;
}

/* The program casts one to the other. */
struct object {
    struct object *older;
    int kind;
};

struct text {
    struct object *older;
    int kind;
    unsigned hash;
    char origin[112];
    long length;
    char copies[120];
    char bytes[];
};

CASE texts(void)
{
    struct object **all = ARRAY(all);
    for (size_t at = 0; at < count; at++) {
        all[at] = calloc(1, sizeof(struct text) + 8);
        all[at]->kind = 1;
    }
    start_clock(all);
    long sum = 0;
    for (size_t at = 0; at < visits; at++) {
        const struct text *text = (const struct text *)all[scatter(at)];
        sum += text->hash + text->length + text->bytes[0];
    }
    return sum;
}

/* One thread writes each count. */
struct queue {
    long pushed;
    long popped;
    char name[24];
};

static void *push(void *queue)
{
    for (size_t at = 0; at < visits; at++)
        __atomic_fetch_add(&((struct queue *)queue)->pushed, 1, __ATOMIC_RELAXED);
    return NULL;
}

CASE queues(void)
{
    static struct queue queue __attribute__((aligned(64)));
    pthread_t pusher;
    start_clock(&queue);
    pthread_create(&pusher, NULL, push, &queue);
    for (size_t at = 0; at < visits; at++)
        __atomic_fetch_add(&queue.popped, 1, __ATOMIC_RELAXED);
    pthread_join(pusher, NULL);
    return queue.pushed + queue.popped;
}

/* A sweep that uses an eighth of each element. */
struct particle {
    double position;
    double speed;
    long serial;
    char history[104];
};

CASE particles(void)
{
    struct particle *all = ARRAY(all);
#ifdef SPLIT_particle
    struct particle_cold *cold = ARRAY(cold);
#else
    struct particle *cold = all;
#endif
    for (size_t at = 0; at < count; at++) {
        all[at].speed = 1;
        cold[at].serial = (long)at;
    }
    start_clock(all);
    for (size_t round = 0; round < visits / count; round++, escaped = all) {
        for (struct particle *particle = all; particle < all + count; particle++)
            particle->position += particle->speed;
    }
    return (long)all[1].position + cold[1].serial;
}

/* Scattered look-ups of one small field. */
struct account {
    int balance;
    int opened;
    char owner[120];
};

CASE accounts(void)
{
    struct account *all = ARRAY(all);
#ifdef SPLIT_account
    struct account_cold *cold = ARRAY(cold);
#else
    struct account *cold = all;
#endif
    for (size_t at = 0; at < count; at++)
        all[at].balance = cold[at].opened = (int)at;
    start_clock(all);
    long sum = 0;
    for (size_t at = 0; at < visits; at++)
        sum += all[scatter(at)].balance;
    return sum + cold[1].opened;
}

static const struct {
    const char *name;
    long (*run)(void);
} cases[] = {
    {"order", orders}, {"link", links},   {"point", points},       {"reading", readings},
    {"text", texts},   {"queue", queues}, {"particle", particles}, {"account", accounts},
};

int main(int argc, char **argv)
{
    for (size_t at = 0; argc == 4 && at < sizeof(cases) / sizeof(*cases); at++) {
        if (strcmp(argv[1], cases[at].name) != 0)
            continue;
        count = strtoul(argv[2], NULL, 10);
        visits = strtoul(argv[3], NULL, 10);
        long sum = cases[at].run();
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%ld %f\n", sum,
               (double)(now.tv_sec - started.tv_sec) +
                   (double)(now.tv_nsec - started.tv_nsec) / 1e9);
        return 0;
    }
    return 2;
}
