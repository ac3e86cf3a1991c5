/*
 * Probes a block, frees it, and probes the next one at the same address, which has another site.
 * With an argument, a flood of allocations comes between the two.
 */
#include "heap_probe.h"

static SITE long *first_site(void)
{
    long *block = malloc(200);
    *block = 1;
    return block;
}

static SITE long *second_site(void)
{
    long *block = malloc(200);
    *block = 2;
    return block;
}

static SITE void churn(int count)
{
    for (int at = 0; at < count; at++) {
        void *volatile block = malloc(1000);
        free(block);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    usleep(20000);
    long *block = first_site();
    probe("first", block);
    free(block);
    block = second_site();
    churn(argc > 1 ? 100000 : 0);
    usleep(20000);
    probe("second", block);
    probe("second", block);
    free(block);
    return 0;
}
