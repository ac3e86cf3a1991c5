/* Prints the seconds of the fastest of many equal rounds: what no other tenant disturbed. */
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 40, STEPS = 10000000 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    double fastest = 1e9;
    unsigned long state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int step = 0; step < STEPS; step++) {
            state = state * 6364136223846793005 + 1;
            __asm__ volatile("" : "+r"(state));
        }
        double took = now() - start;
        fastest = took < fastest ? took : fastest;
    }
    printf("%.9f\n", fastest);
    return 0;
}
