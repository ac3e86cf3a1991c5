/* The system calls that touch performance events, as a table that a test can replace. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "machine/attr.h"

/* One moment on Arm's system counter, which stamps SPE records, and on CLOCK_MONOTONIC_RAW. */
struct hl_tick_reading {
    uint64_t ticks, time;
};

/* Each reports failure as the real call does: -1 and errno. mmap gives NULL. */
struct hl_system {
    int (*perf_event_open)(void *context, const struct hl_perf_attr *attr, pid_t pid, int cpu,
                           int group, unsigned long flags);
    ssize_t (*read)(void *context, int descriptor, void *bytes, size_t size);
    int (*ioctl)(void *context, int descriptor, unsigned long request, uintptr_t argument);
    void *(*mmap)(void *context, int descriptor, size_t size, bool writable);
    void (*munmap)(void *context, void *address, size_t size);
    void (*close)(void *context, int descriptor);
    /* The timeout is in nanoseconds; a negative one waits for ever. */
    int (*poll)(void *context, struct pollfd *descriptors, size_t count, int64_t timeout);
    /* CLOCK_MONOTONIC, in nanoseconds. */
    uint64_t (*now)(void *context);
    /* Not system calls: rdpmc and rdtsc. NULL where counters are not read from user space. */
    uint64_t (*read_counter)(void *context, uint32_t number);
    uint64_t (*read_cycles)(void *context);
    /* For Arm SPE, and NULL without it: mmap of a writable AUX area, and the clocks. */
    void *(*map_aux)(void *context, int descriptor, size_t size, uint64_t offset);
    struct hl_tick_reading (*read_ticks)(void *context);
};

/* The running kernel. It needs no context. */
extern const struct hl_system hl_linux_system;
