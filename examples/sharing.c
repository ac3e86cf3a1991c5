/*
 * Two threads, and four ways to lay out what they touch.
 *
 *     cc -O2 -g -pthread sharing.c -o sharing
 *     hwlens record -- ./sharing false && hwlens sharing
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct traffic {
    atomic_long received;
    atomic_long sent;
};

struct padded_traffic {
    alignas(64) atomic_long received;
    alignas(64) atomic_long sent;
};

static alignas(64) struct traffic traffic;
static struct padded_traffic padded_traffic;
static long rounds = 50000000;

static void *count(void *counter)
{
    for (long left = rounds; left > 0; left--)
        atomic_fetch_add((atomic_long *)counter, 1);
    return NULL;
}

static void *watch(void *counter)
{
    for (long left = 10 * rounds; left > 0; left--)
        (void)atomic_load((atomic_long *)counter);
    return NULL;
}

static const struct layout {
    const char *name;
    void *(*work)(void *counter);
    atomic_long *first, *second;
} layouts[] = {
    {"false", count, &traffic.received, &traffic.sent},
    {"true", count, &traffic.sent, &traffic.sent},
    {"padded", count, &padded_traffic.received, &padded_traffic.sent},
    {"read-only", watch, &traffic.received, &traffic.sent},
};

int main(int argc, char **argv)
{
    if (argc > 2)
        rounds = strtol(argv[2], NULL, 10);
    for (size_t at = 0; argc > 1 && at < sizeof(layouts) / sizeof(layouts[0]); at++) {
        const struct layout *layout = &layouts[at];
        pthread_t other;
        if (strcmp(argv[1], layout->name) != 0)
            continue;
        if (pthread_create(&other, NULL, layout->work, layout->second) != 0)
            return 1;
        layout->work(layout->first);
        return pthread_join(other, NULL);
    }
    fputs("usage: sharing false|true|padded|read-only [ROUNDS]\n", stderr);
    return 2;
}
