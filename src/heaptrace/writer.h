/* This process's side of the log. Nothing here makes a system call, or changes errno. */
#pragma once

#include "base/compiler.h"
#include "record/heap/launch/obstacle.h"
#include "record/heap/log.h"

extern struct hl_writer {
    struct hl_log *log;       /* NULL once it is unmapped */
    _Atomic uint32_t process; /* 0 while nothing is logged */
    bool stamps_are_cycles;
    _Atomic uint64_t waited; /* stamps spent waiting for the recorder, by all threads */
} hl_writer;

extern _Thread_local struct hl_log_block *hl_recent_block;

uint64_t hl_read_nanoseconds(void);

static inline uint64_t hl_read_stamp(void)
{
#ifdef __x86_64__
    if (HL_LIKELY(hl_writer.stamps_are_cycles))
        return __builtin_ia32_rdtsc();
#endif
    return hl_read_nanoseconds();
}

/* Within a factor of two, which is enough for a budget or a timeout. */
static inline uint64_t hl_stamps_per_microsecond(void)
{
    return hl_writer.stamps_are_cycles ? 3000 : 1000;
}

static inline bool hl_is_logging(void)
{
    return atomic_load_explicit(&hl_writer.process, memory_order_relaxed) != 0;
}

/* An entry in the making. Its block is locked. */
struct hl_entry {
    struct hl_log_block *block; /* NULL if nothing is logged any more */
    uint64_t state;
};

/* Waits while the log is full. */
struct hl_entry hl_lock_new_block(void);

static HL_ALWAYS_INLINE struct hl_entry hl_lock_block(unsigned words)
{
    uint32_t process = atomic_load_explicit(&hl_writer.process, memory_order_relaxed);
    struct hl_log_block *block = hl_recent_block;
    if (HL_LIKELY(process != 0 && block)) {
        uint64_t state = atomic_load_explicit(&block->state, memory_order_relaxed);
        if (HL_LIKELY(
                state - hl_block_state(process, 0) <=
                    hl_block_state(0, HL_LOG_BLOCK_WORDS - words) &&
                !(state & HL_BLOCK_LOCKED) &&
                atomic_compare_exchange_strong(&block->state, &state, state | HL_BLOCK_LOCKED)))
            return (struct hl_entry){block, state};
    }
    return hl_lock_new_block();
}

/* `rest` has the words after the first two. */
static HL_ALWAYS_INLINE void hl_log_entry(enum hl_log_kind kind, uintptr_t address,
                                          const uint64_t *rest, unsigned rest_count)
{
    struct hl_entry entry = hl_lock_block(2 + rest_count);
    if (HL_UNLIKELY(!entry.block))
        return;
    uint64_t *words = entry.block->words + hl_block_used(entry.state);
    words[0] = hl_read_stamp();
    words[1] = (uint64_t)address << 8 | kind;
    for (unsigned at = 0; at < rest_count; at++)
        words[2 + at] = rest[at];
    atomic_store_explicit(&entry.block->state, entry.state + hl_block_state(0, 2 + rest_count),
                          memory_order_release);
}

/* For the kinds with four words. */
void hl_log(enum hl_log_kind kind, uintptr_t address, uint64_t size, uint64_t detail);

/* A number for this process or a child; 0 if the recorder has finished. */
uint32_t hl_new_process_number(void);

/* Ends the logging for this process, and says why. */
void hl_stop_logging(enum hl_obstacle obstacle);
