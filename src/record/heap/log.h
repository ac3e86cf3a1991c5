/*
 * The shared memory through which the preloaded tracker (src/heaptrace) tells the recorder of
 * allocations. A thread claims a block and appends entries to it without locks or system calls;
 * the recorder reads them as they appear and frees the block once it is closed. Both sides come
 * from one build, and nothing here is stored.
 */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "process/heap.h"

/* Holds a path that opens the log. */
#define HL_LOG_VARIABLE "HWLENS_HEAP_LOG"
#define HL_LOG_MAGIC "hwlens " HWLENS_VERSION

enum {
    HL_LOG_BLOCKS = 16384,
    HL_LOG_BLOCK_WORDS = 510,
    /*
     * Reading the clock is most of the tracker's cost, so only blocks of this size and up are
     * logged when freed. A smaller one keeps its name until its address is used again.
     */
    HL_LOG_LARGE_SIZE = 4096,
};

/* An entry is three words (stamp, address, summary) and then its frames. */
enum { HL_LOG_STAMP, HL_LOG_ADDRESS, HL_LOG_SUMMARY, HL_LOG_FRAMES };

/* The first four are the kinds of site: something new now lies at the address. */
enum hl_log_kind {
    HL_LOG_ALLOCATE = HL_SITE_HEAP,
    HL_LOG_MAP = HL_SITE_MAPPING,
    HL_LOG_STACK = HL_SITE_STACK,
    HL_LOG_THREAD_LOCAL = HL_SITE_THREAD_LOCAL,
    HL_LOG_FREE,
    HL_LOG_UNMAP,
    HL_LOG_REMAP, /* the size is the new one, and the frame is the new address */
    HL_LOG_START, /* the tracker is loaded in a new program */
    HL_LOG_FORK,  /* from the child; the address is the parent's pid */
};

static inline uint64_t hl_log_summary(enum hl_log_kind kind, uint64_t size, unsigned frame_count)
{
    return size << 16 | (uint64_t)kind << 8 | frame_count;
}

enum hl_block_state { HL_BLOCK_FREE, HL_BLOCK_OPEN, HL_BLOCK_CLOSED };

struct hl_log_block {
    alignas(4096) _Atomic uint32_t used; /* words; the rest is valid once this is above zero */
    uint32_t pid;
    uint32_t tid;
    uint64_t words[HL_LOG_BLOCK_WORDS];
};

struct hl_log {
    char magic[32];
    bool stamps_are_cycles;
    _Atomic bool finished;       /* the recorder has stopped reading */
    _Atomic uint32_t reads;      /* rises for as long as the recorder is alive */
    _Atomic uint32_t next_block; /* where to start looking for a free one */
    _Atomic uint32_t abandoned;  /* the last process that found no block and gave up */
    _Atomic uint64_t missed;     /* entries that a signal handler could not add */
    _Atomic uint8_t states[HL_LOG_BLOCKS];
    struct hl_log_block blocks[HL_LOG_BLOCKS];
};

/* The clock of the samples. */
static inline uint64_t hl_log_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t hl_log_stamp(bool cycles __attribute__((unused)))
{
#ifdef __x86_64__
    if (cycles)
        return __builtin_ia32_rdtsc();
#endif
    return hl_log_nanoseconds();
}
