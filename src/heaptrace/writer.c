#include "heaptrace/writer.h"

#include "heaptrace/loader/libc.h"

/*
 * A full log holds the program up for as long as the recorder shows signs of life. The wait spins,
 * because the program may have forbidden itself every system call that could sleep. It also ends if
 * no block comes free, as when jumps out of signal handlers have left them all locked.
 */
enum {
    PATIENCE_MICROSECONDS = 2000000,
    LONGEST_TURN_MICROSECONDS = 1000,
    MOST_READS_AWAITED = 20000
};

struct hl_writer hl_writer;
_Thread_local struct hl_log_block *hl_recent_block;

uint64_t hl_read_nanoseconds(void)
{
    struct timespec now;
    hl_libc.clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct hl_log_block *claim_block(struct hl_log *log)
{
    uint32_t first = atomic_load_explicit(&log->next_block, memory_order_relaxed);
    for (uint32_t step = 0; step < HL_LOG_BLOCKS; step++) {
        uint32_t index = (first + step) % HL_LOG_BLOCKS;
        if (!atomic_load_explicit(&log->is_taken[index], memory_order_relaxed) &&
            !atomic_exchange(&log->is_taken[index], true)) {
            /* Fails if the recorder has sent the search back to the start. */
            atomic_compare_exchange_strong(&log->next_block, &first, index + 1);
            return &log->blocks[index];
        }
    }
    return NULL;
}

static inline void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void give_up(struct hl_log *log, uint64_t stamp)
{
    log->stalled_at = stamp;
    log->finished = true;
}

/* A turn counts for little however long it took, as the whole job may have been stopped. */
static void wait_for_read(struct hl_log *log, uint32_t reads)
{
    uint64_t start = hl_read_stamp(), unit = hl_stamps_per_microsecond();
    uint64_t last = start;
    for (uint64_t waited = 0; log->reads == reads && !log->finished; relax()) {
        uint64_t now = hl_read_stamp();
        waited += HL_MIN(now - last, LONGEST_TURN_MICROSECONDS * unit);
        last = now;
        if (waited > PATIENCE_MICROSECONDS * unit)
            give_up(log, start);
    }
    hl_writer.waited += last - start;
}

/* The recorder's CPU had it last, and taking the lock waits for every earlier store that missed. */
static void fetch_for_writing(const struct hl_log_block *block)
{
    for (size_t offset = 0; offset < sizeof(*block); offset += alignof(struct hl_log_block))
        __builtin_prefetch((const char *)block + offset, 1);
}

struct hl_entry hl_lock_new_block(void)
{
    struct hl_log *log = hl_writer.log;
    unsigned reads_awaited = 0;
    for (uint32_t process; (process = hl_writer.process) != 0 && !log->finished;) {
        uint32_t reads = log->reads;
        struct hl_entry entry = {claim_block(log), hl_block_state(process, 0)};
        if (entry.block) {
            atomic_store_explicit(&entry.block->state, entry.state | HL_BLOCK_LOCKED,
                                  memory_order_relaxed);
            hl_recent_block = entry.block;
            fetch_for_writing(entry.block);
            return entry;
        }
        if (++reads_awaited > MOST_READS_AWAITED)
            give_up(log, hl_read_stamp());
        wait_for_read(log, reads);
    }
    if (hl_is_logging())
        hl_writer.process = 0;
    return (struct hl_entry){0};
}

void hl_log(enum hl_log_kind kind, uintptr_t address, uint64_t size, uint64_t detail)
{
    hl_log_entry(kind, address, (const uint64_t[]){size, detail}, 2);
}

uint32_t hl_new_process_number(void)
{
    return hl_writer.log && !hl_writer.log->finished
               ? atomic_fetch_add(&hl_writer.log->last_process, 1) + 1
               : 0;
}

void hl_stop_logging(enum hl_obstacle obstacle)
{
    hl_log(HL_LOG_STOP, obstacle, 0, 0);
    hl_writer.process = 0;
}
