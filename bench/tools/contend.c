/*
 * Like steady.c, for two threads that write every word of one line. They move on to a new line
 * every 100 ms, so `record --watch` never gets to back off.
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#define SHORTEST_GAP 3e-6
#define LONGEST_GAP 1e-3 /* anything longer is another tenant's turn */

enum { LINES = 64, WORDS = 8 };

static alignas(64) atomic_long lines[LINES][WORDS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *work(void *result)
{
    double working = 0, interrupted = 0, last = now();
    while (working + interrupted < 1) {
        for (int word = 0; word < WORDS; word++)
            atomic_fetch_add(&lines[(long)(last * 10) % LINES][word], 1);
        double next = now();
        if (next - last < SHORTEST_GAP)
            working += next - last;
        else if (next - last < LONGEST_GAP)
            interrupted += next - last;
        last = next;
    }
    *(double *)result = (working + interrupted) / working;
    return NULL;
}

int main(void)
{
    double own, others;
    pthread_t other;
    if (pthread_create(&other, NULL, work, &others) != 0)
        return 1;
    work(&own);
    pthread_join(other, NULL);
    printf("%.9f\n", (own + others) / 2);
    return 0;
}
