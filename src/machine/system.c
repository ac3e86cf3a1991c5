#include "machine/system.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static int open_event(void *context, const struct hl_perf_attr *attr, pid_t pid, int cpu, int group,
                      unsigned long flags)
{
    (void)context;
    /* The kernel writes its own size back when ours is too large. */
    struct hl_perf_attr writable = *attr;
    return (int)syscall(SYS_perf_event_open, &writable, pid, cpu, group, flags);
}

static ssize_t read_event(void *context, int descriptor, void *bytes, size_t size)
{
    (void)context;
    return read(descriptor, bytes, size);
}

static int control_event(void *context, int descriptor, unsigned long request, uintptr_t argument)
{
    (void)context;
    return ioctl(descriptor, request, argument);
}

static void *map_event(void *context, int descriptor, size_t size, bool writable)
{
    (void)context;
    int protection = writable ? PROT_READ | PROT_WRITE : PROT_READ;
    void *address = mmap(NULL, size, protection, MAP_SHARED, descriptor, 0);
    return address == MAP_FAILED ? NULL : address;
}

static void unmap_event(void *context, void *address, size_t size)
{
    (void)context;
    munmap(address, size);
}

static void close_event(void *context, int descriptor)
{
    (void)context;
    close(descriptor);
}

static int poll_descriptors(void *context, struct pollfd *descriptors, size_t count,
                            int64_t timeout)
{
    (void)context;
    struct timespec limit = {timeout / NANOSECONDS_PER_SECOND, timeout % NANOSECONDS_PER_SECOND};
    return ppoll(descriptors, count, timeout < 0 ? NULL : &limit, NULL);
}

static uint64_t now(void *context)
{
    (void)context;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

#ifdef __x86_64__
static uint64_t linux_read_counter(void *context, uint32_t number)
{
    (void)context;
    return __builtin_ia32_rdpmc((int)number);
}

static uint64_t linux_read_cycles(void *context)
{
    (void)context;
    return __builtin_ia32_rdtsc();
}
#endif

#ifdef __aarch64__
static void *map_aux(void *context, int descriptor, size_t size, uint64_t offset)
{
    (void)context;
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    return address == MAP_FAILED ? NULL : address;
}

static uint64_t read_system_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
}

/* An interruption between the two clocks would skew them, so the tightest try counts. */
static struct hl_tick_reading read_ticks(void *context)
{
    enum { TRIES = 3 };
    (void)context;
    struct hl_tick_reading best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        struct timespec time;
        uint64_t before = read_system_counter();
        clock_gettime(CLOCK_MONOTONIC_RAW, &time);
        uint64_t taken = read_system_counter() - before;
        if (taken <= shortest) {
            shortest = taken;
            best.ticks = before + taken / 2;
            best.time = (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
        }
    }
    return best;
}
#endif

const struct hl_system hl_linux_system = {
#ifdef __aarch64__
    .map_aux = map_aux,
    .read_ticks = read_ticks,
#endif
#ifdef __x86_64__
    .read_counter = linux_read_counter,
    .read_cycles = linux_read_cycles,
#endif
    .perf_event_open = open_event,
    .read = read_event,
    .ioctl = control_event,
    .mmap = map_event,
    .munmap = unmap_event,
    .close = close_event,
    .poll = poll_descriptors,
    .now = now,
};
