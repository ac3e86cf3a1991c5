/*
 * Prints the seconds that a second of work takes, interruptions included. It watches the clock and
 * counts each gap as one, so the changing speed of a shared processor makes no difference.
 */
#include <stdio.h>
#include <time.h>

#define SHORTEST_GAP 0.5e-6
#define LONGEST_GAP 1e-3 /* anything longer is another tenant's turn */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    double working = 0, interrupted = 0, last = now();
    while (working + interrupted < 1) {
        double next = now();
        if (next - last < SHORTEST_GAP)
            working += next - last;
        else if (next - last < LONGEST_GAP)
            interrupted += next - last;
        last = next;
    }
    printf("%.9f\n", (working + interrupted) / working);
    return 0;
}
