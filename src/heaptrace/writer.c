#include "heaptrace/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heaptrace/system.h"

/* A full log holds the program up for as long as the recorder shows signs of life. */
enum { PAUSE_NS = 1000000, MOST_PAUSES_WITHOUT_A_READ = 2000, LARGE_FILTER_BITS = 16 };

enum state { NOT_OPENED, OPENING, ON, OFF };

static _Atomic enum state state;
static struct hl_log *shared;
static bool stamps_are_cycles;

/* A bit for each hash of the address of a large block. Bits are never cleared. */
static _Atomic uint64_t large_filter[(1 << LARGE_FILTER_BITS) / 64];

static _Thread_local struct {
    struct hl_log_block *block;
    uint32_t used;
    uint32_t room; /* zero without a block */
    uint32_t pid;
    uint32_t tid;
    volatile bool busy; /* so that a signal handler does not write into a half-made entry */
} thread;

/* The recorder may be long gone, and its pid another program's, so look before opening. */
static bool names_a_log(const char *path)
{
    static const char expected[] = "/memfd:" HL_HEAP_LOG_FILE;
    char target[sizeof(expected) - 1];
    return readlink(path, target, sizeof(target)) == sizeof(target) &&
           memcmp(target, expected, sizeof(target)) == 0;
}

static bool open_log(void)
{
    const char *path = secure_getenv(HL_LOG_VARIABLE);
    size_t size = 0;
    shared = path && names_a_log(path) ? hl_map_file(path, true, &size) : NULL;
    if (!shared || size != sizeof(*shared) ||
        strncmp(shared->magic, HL_LOG_MAGIC, sizeof(shared->magic)) != 0)
        return false;
    stamps_are_cycles = shared->stamps_are_cycles;
    return true;
}

__attribute__((noinline)) static bool try_to_start(void)
{
    /* The dynamic linker allocates before there is an environment. */
    enum state expected = NOT_OPENED;
    if (!environ || !atomic_compare_exchange_strong(&state, &expected, OPENING))
        return false;
    int saved_errno = errno;
    bool opened = open_log();
    errno = saved_errno;
    state = opened ? ON : OFF;
    if (opened)
        hl_tracker_log(HL_LOG_START, hl_tracker_stamp(), 0, 0, 0);
    return opened;
}

bool hl_tracker_is_on(void)
{
    enum state now = atomic_load_explicit(&state, memory_order_acquire);
    return HL_LIKELY(now == ON) || (now == NOT_OPENED && try_to_start());
}

uint64_t hl_tracker_stamp(void)
{
    return hl_log_stamp(stamps_are_cycles);
}

static struct hl_log_block *claim_block(void)
{
    uint32_t first = atomic_load_explicit(&shared->next_block, memory_order_relaxed);
    for (uint32_t step = 0; step < HL_LOG_BLOCKS; step++) {
        uint32_t index = (first + step) % HL_LOG_BLOCKS;
        uint8_t found = atomic_load_explicit(&shared->states[index], memory_order_relaxed);
        if (found == HL_BLOCK_FREE &&
            atomic_compare_exchange_strong(&shared->states[index], &found, HL_BLOCK_OPEN)) {
            /* Fails if the recorder has sent the search back to the start, which keeps it warm. */
            atomic_compare_exchange_strong(&shared->next_block, &first, index + 1);
            return &shared->blocks[index];
        }
    }
    return NULL;
}

static struct hl_log_block *wait_for_block(void)
{
    uint32_t reads = shared->reads;
    for (unsigned pauses = 0; !shared->finished && pauses < MOST_PAUSES_WITHOUT_A_READ; pauses++) {
        struct hl_log_block *block = claim_block();
        if (block)
            return block;
        hl_pause(PAUSE_NS);
        /* With none closed, every block belongs to a live thread and none will come free. */
        if (reads != shared->reads &&
            memchr((const void *)shared->states, HL_BLOCK_CLOSED, HL_LOG_BLOCKS)) {
            reads = shared->reads;
            pauses = 0;
        }
    }
    return NULL;
}

__attribute__((noinline)) static bool change_block(void)
{
    int saved_errno = errno;
    if (thread.block)
        atomic_store_explicit(&shared->states[thread.block - shared->blocks], HL_BLOCK_CLOSED,
                              memory_order_release);
    if (thread.tid == 0) {
        thread.pid = (uint32_t)getpid();
        thread.tid = (uint32_t)syscall(SYS_gettid);
    }
    thread.block = wait_for_block();
    thread.used = 0;
    thread.room = thread.block ? HL_LOG_BLOCK_WORDS : 0;
    if (thread.block) {
        thread.block->pid = thread.pid;
        thread.block->tid = thread.tid;
    } else {
        shared->abandoned = thread.pid;
        state = OFF;
    }
    errno = saved_errno;
    return thread.block != NULL;
}

/* Returns where to write an entry with up to `frame_count` frames, or NULL. */
static HL_ALWAYS_INLINE uint64_t *begin_entry(unsigned frame_count)
{
    if (HL_UNLIKELY(thread.busy)) {
        shared->missed++;
        return NULL;
    }
    thread.busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (HL_UNLIKELY(thread.used + HL_LOG_FRAMES + frame_count > thread.room) && !change_block()) {
        thread.busy = false;
        return NULL;
    }
    return thread.block->words + thread.used;
}

static HL_ALWAYS_INLINE void end_entry(unsigned frame_count)
{
    thread.used += HL_LOG_FRAMES + frame_count;
    if (HL_LIKELY(thread.block)) /* unless a signal handler forked */
        atomic_store_explicit(&thread.block->used, thread.used, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    thread.busy = false;
}

void hl_tracker_log(enum hl_log_kind kind, uint64_t stamp, uintptr_t address, size_t size,
                    uintptr_t frame)
{
    uint64_t *entry = begin_entry(1);
    if (!entry)
        return;
    entry[HL_LOG_STAMP] = stamp;
    entry[HL_LOG_ADDRESS] = address;
    entry[HL_LOG_SUMMARY] = hl_log_summary(kind, size, frame != 0);
    entry[HL_LOG_FRAMES] = frame;
    end_entry(frame != 0);
}

static inline _Atomic uint64_t *filter_word(const void *address, uint64_t *bit)
{
    uint64_t hash = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LARGE_FILTER_BITS);
    *bit = UINT64_C(1) << hash % 64;
    return &large_filter[hash / 64];
}

bool hl_tracker_may_be_large(const void *address)
{
    uint64_t bit;
    _Atomic uint64_t *word = filter_word(address, &bit);
    return (atomic_load_explicit(word, memory_order_relaxed) & bit) && hl_tracker_is_on();
}

void *hl_tracker_created(enum hl_log_kind kind, void *address, size_t size, struct hl_call call)
{
    uint64_t *entry = address && hl_tracker_is_on() ? begin_entry(HL_SITE_MOST_FRAMES) : NULL;
    if (!entry)
        return address;
    unsigned frame_count = hl_walk_callers(call, entry + HL_LOG_FRAMES);
    entry[HL_LOG_STAMP] = hl_tracker_stamp();
    entry[HL_LOG_ADDRESS] = (uintptr_t)address;
    entry[HL_LOG_SUMMARY] = hl_log_summary(kind, size, frame_count);
    end_entry(frame_count);

    if (size >= HL_LOG_LARGE_SIZE && !hl_tracker_may_be_large(address)) {
        uint64_t bit;
        _Atomic uint64_t *word = filter_word(address, &bit);
        atomic_fetch_or_explicit(word, bit, memory_order_relaxed);
    }
    return address;
}

void hl_tracker_freeing(const void *address)
{
    if (HL_UNLIKELY(hl_tracker_may_be_large(address)))
        hl_tracker_log(HL_LOG_FREE, hl_tracker_stamp(), (uintptr_t)address, 0, 0);
}

void hl_tracker_forked(void)
{
    thread.block = NULL;
    thread.used = thread.room = thread.tid = 0;
}
