/*
 * False sharing between two processes that have the memory at different addresses. The writer waits
 * only for its divisions, so no timer sample falls on its store.
 */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, ROUNDS = 100000 };

struct settings {
    volatile long limit, progress;
};

__attribute__((noipa)) static void compute(struct settings *settings, unsigned long seed)
{
    settings->progress = 1;
    for (int round = 0; round < 6; round++)
        __asm__ volatile("" : : "r"(seed = (seed + 1234567) / (seed % 5 + 2)));
}

__attribute__((noipa)) static long read_limit(const struct settings *settings)
{
    long sum = 0;
#pragma GCC unroll 16
    for (int round = 0; round < 16; round++)
        sum += settings->limit;
    return sum;
}

int main(void)
{
    int file = memfd_create("settings", 0);
    if (file < 0 || ftruncate(file, 2L * PAGE) != 0)
        return 1;
    pid_t child = fork();
    long offset = child ? 0 : PAGE;
    char *memory = mmap(NULL, 2L * PAGE - offset, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    /* The first mapping ends where the parent's does, which would give the same address. */
    if (child == 0)
        memory = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (child < 0 || memory == MAP_FAILED)
        return 1;
    struct settings *settings = (struct settings *)(memory + PAGE - offset);
    while (clock() < CLOCKS_PER_SEC / 2) {
        for (unsigned long round = 0; round < ROUNDS; round++) {
            if (child)
                read_limit(settings);
            else
                compute(settings, round);
        }
    }
    return child && wait(NULL) != child;
}
