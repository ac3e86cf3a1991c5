/* Prints what a sample of an address would hold, for tests/tools/track-heap.c. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SITE __attribute__((noipa))

static inline uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Takes a few microseconds on each side of its time, as an interrupt does. */
static inline void probe(const char *label, const volatile void *address)
{
    uint64_t time = nanoseconds() + 5000;
    while (nanoseconds() < time + 5000)
        continue;
    char line[128];
    int length = snprintf(line, sizeof(line), "%s %d %llu %p\n", label, (int)getpid(),
                          (unsigned long long)time, (const void *)address);
    if (write(STDOUT_FILENO, line, (size_t)length) != length)
        abort();
}
