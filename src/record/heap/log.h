/*
 * The shared memory through which the tracker (src/heaptrace) tells the recorder of allocations.
 * A thread appends to a block, which it locks for one entry at a time. So a block belongs to no
 * thread: the recorder takes back any that it has read, and an idle or ended thread holds nothing.
 * Both sides come from one build, and nothing here is stored.
 */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "process/heap.h"

#define HL_LOG_MAGIC "hwlens " HWLENS_VERSION

enum {
    HL_LOG_BLOCKS = 1024,
    HL_LOG_BLOCK_WORDS = 255,
    HL_LOG_PAGE_BITS = 12,
    HL_LOG_SMALL_BITS = 12,
    HL_LOG_LARGE_SIZE = 1 << HL_LOG_SMALL_BITS,
};

/*
 * An entry is a stamp, a word with the address and the kind, and for most kinds a size and a
 * detail. The low HL_LOG_SMALL_BITS of the name of a stack are zero.
 */
enum hl_log_kind {
    HL_LOG_FREE,  /* two words */
    HL_LOG_SMALL, /* three words: the last has both the stack and the size */
    /* Four words. In these the detail is a stack. */
    HL_LOG_LARGE,
    HL_LOG_MAP,
    HL_LOG_SAMPLE, /* stands for `address` allocations that were not logged */
    HL_LOG_STACK,  /* defines it: the address is the kind of site, and `size` frames follow */
    /* Four words:      address      size           detail */
    HL_LOG_HIDE,         /* start        size; blocks there are no longer logged */
    HL_LOG_SKIPS_FREES,  /* of small blocks */
    HL_LOG_UNMAP,        /* start        size */
    HL_LOG_REMAP,        /* old start    new size       new start */
    HL_LOG_THREAD_LOCAL, /* in module    size           distance from a thread's handle */
    HL_LOG_THREAD,       /* handle       of its stack   tid */
    HL_LOG_START,        /* pid          PID namespace  whether the program defines malloc */
    HL_LOG_FORK,         /* the number of the child */
    HL_LOG_BORN,         /* pid or 0     PID namespace or 0 */
    HL_LOG_STOP,         /* obstacle */
    HL_LOG_LEFT_OUT,     /* obstacle     16 bytes of the name of the program to be run */
};

/* Without the frames. */
static inline unsigned hl_log_words(enum hl_log_kind kind)
{
    return kind == HL_LOG_FREE ? 2 : kind == HL_LOG_SMALL ? 3 : 4;
}

/* A process has a number from the log, since its pid may be that of another namespace. */
static inline uint64_t hl_block_state(uint32_t process, uint32_t used_words)
{
    return (uint64_t)process << 32 | used_words << 1;
}

enum { HL_BLOCK_LOCKED = 1 };

static inline uint32_t hl_block_process(uint64_t state)
{
    return (uint32_t)(state >> 32);
}

static inline uint32_t hl_block_used(uint64_t state)
{
    return (uint32_t)state >> 1;
}

struct hl_log_block {
    alignas(64) _Atomic uint64_t state; /* 0 while it is free */
    uint64_t words[HL_LOG_BLOCK_WORDS];
};

struct hl_log {
    char magic[32];
    bool stamps_are_cycles; /* or else nanoseconds of CLOCK_MONOTONIC_RAW */
    _Atomic bool finished;  /* nothing more will be read */
    _Atomic uint32_t last_process;
    _Atomic uint32_t reads;      /* rises for as long as the recorder runs */
    _Atomic uint32_t next_block; /* where to start looking for a free one */
    _Atomic uint64_t stalled_at; /* the stamp at which a writer gave up on the recorder, or 0 */
    alignas(64) _Atomic bool is_taken[HL_LOG_BLOCKS];
    struct hl_log_block blocks[HL_LOG_BLOCKS];
};
