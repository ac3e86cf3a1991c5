/* Prints what a sample of an address would hold, for tests/tools/track-heap.c. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SITE __attribute__((noipa))

static inline void probe(const char *label, const volatile void *address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char line[128];
    int length =
        snprintf(line, sizeof(line), "%s %d %p\n", label, (int)getpid(), (const void *)address);
    pthread_mutex_lock(&lock);
    if (write(STDOUT_FILENO, line, (size_t)length) != length || read(STDOUT_FILENO, line, 1) != 1)
        abort();
    pthread_mutex_unlock(&lock);
}
