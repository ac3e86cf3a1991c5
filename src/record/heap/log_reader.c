#include "record/heap/log_reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pages.h"

/* The program can write anything into the log, so nothing in it may lead a read astray. */

bool hl_log_reader_open(struct hl_log_reader *reader, bool stamps_are_cycles,
                        struct hl_error *error)
{
    *reader = (struct hl_log_reader){
        .descriptor = memfd_create(HL_HEAP_LOG_FILE, MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    void *log = MAP_FAILED;
    if (reader->descriptor < 0 || ftruncate(reader->descriptor, sizeof(struct hl_log)) != 0 ||
        fcntl(reader->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0 ||
        (log = mmap(NULL, sizeof(struct hl_log), PROT_READ | PROT_WRITE, MAP_SHARED,
                    reader->descriptor, 0)) == MAP_FAILED)
        return hl_fail_errno(error, "cannot make shared memory for the tracker");
    reader->log = log;
    memcpy(reader->log->magic, HL_LOG_MAGIC, sizeof(HL_LOG_MAGIC));
    reader->log->stamps_are_cycles = stamps_are_cycles;
    return true;
}

static inline void sift_down(struct hl_log_reader *reader, size_t at)
{
    struct hl_log_run *runs = reader->runs;
    for (size_t child; (child = 2 * at + 1) < reader->run_count; at = child) {
        child += child + 1 < reader->run_count && runs[child + 1].stamp < runs[child].stamp;
        if (runs[at].stamp <= runs[child].stamp)
            break;
        struct hl_log_run later = runs[at];
        runs[at] = runs[child];
        runs[child] = later;
    }
}

/* 0 for a free block, whose page is then left untouched. */
static uint64_t state_of(const struct hl_log *log, size_t index)
{
    return atomic_load_explicit(&log->is_taken[index], memory_order_relaxed)
               ? atomic_load_explicit(&log->blocks[index].state, memory_order_acquire)
               : 0;
}

size_t hl_log_reader_refresh(struct hl_log_reader *reader)
{
    size_t in_use = reader->run_count = 0;
    for (size_t index = 0; index < HL_LOG_BLOCKS; index++) {
        uint64_t state = state_of(reader->log, index);
        in_use += reader->log->is_taken[index];
        uint32_t used = hl_block_used(state), next = reader->consumed[index];
        if (next < used && used <= HL_LOG_BLOCK_WORDS)
            reader->runs[reader->run_count++] =
                (struct hl_log_run){reader->log->blocks[index].words[next], hl_block_process(state),
                                    (uint16_t)index, (uint16_t)used};
    }
    for (size_t at = reader->run_count / 2; at-- > 0;)
        sift_down(reader, at);
    return in_use;
}

/* Gives the entry's length, or 0 if it is malformed. */
static inline size_t decode(const uint64_t *words, size_t available, struct hl_log_entry *entry)
{
    if (available < hl_log_words(HL_LOG_FREE))
        return 0;
    entry->kind = (enum hl_log_kind)(words[1] & 0xff);
    entry->address = words[1] >> 8;
    entry->size = 0;
    size_t length = hl_log_words(entry->kind);
    if (length > available)
        return 0;
    if (entry->kind == HL_LOG_SMALL) {
        entry->size = words[2] % HL_LOG_LARGE_SIZE;
        entry->detail = words[2] - entry->size;
    } else if (entry->kind > HL_LOG_SMALL) {
        entry->size = words[2];
        entry->detail = words[3];
    }
    if (entry->kind != HL_LOG_STACK)
        return length;
    entry->frames = words + length;
    return entry->size <= HL_MIN(available - length, HL_SITE_MOST_FRAMES) ? length + entry->size
                                                                          : 0;
}

bool hl_log_reader_next(struct hl_log_reader *reader, uint64_t limit, struct hl_log_batch *batch)
{
    struct hl_log_run *run = reader->runs;
    if (reader->run_count == 0 || run->stamp > limit)
        return false;
    for (size_t child = 1; child <= 2 && child < reader->run_count; child++)
        limit = HL_MIN(limit, reader->runs[child].stamp);

    const uint64_t *words = reader->log->blocks[run->block].words;
    size_t next = reader->consumed[run->block], end = run->end, count = 0;
    uint64_t stamp = run->stamp;
    do {
        size_t length = decode(words + next, end - next, &batch->entries[count]);
        if (HL_LIKELY(length > 0))
            batch->entries[count++].stamp = stamp;
        next = length > 0 ? next + length : end;
    } while (next < end && count < HL_COUNT(batch->entries) && (stamp = words[next]) <= limit);
    batch->process = run->process;
    batch->count = count;

    reader->consumed[run->block] = (uint16_t)next;
    if (next < end)
        run->stamp = words[next];
    else
        *run = reader->runs[--reader->run_count];
    sift_down(reader, 0);
    /* The writer's CPU has the next block, which can travel while this batch is applied. */
    for (size_t at = 0; next == end && at < run->end; at += HL_CACHE_LINE / sizeof(*words))
        __builtin_prefetch(reader->log->blocks[run->block].words + at);
    return true;
}

void hl_log_reader_recycle(struct hl_log_reader *reader)
{
    struct hl_log *log = reader->log;
    for (size_t index = 0; index < HL_LOG_BLOCKS; index++) {
        uint64_t state = state_of(log, index);
        if (state != 0 &&
            state == hl_block_state(hl_block_process(state), reader->consumed[index]) &&
            atomic_compare_exchange_strong(&log->blocks[index].state, &state, 0)) {
            reader->consumed[index] = 0;
            atomic_store_explicit(&log->is_taken[index], false, memory_order_release);
        }
    }
    /* The same few blocks serve again and again, and stay in the cache. */
    log->next_block = 0;
    log->reads++;
}

void hl_log_reader_unlock(struct hl_log_reader *reader, uint32_t process)
{
    for (size_t index = 0; index < HL_LOG_BLOCKS; index++) {
        if (hl_block_process(state_of(reader->log, index)) == process)
            reader->log->blocks[index].state &= ~(uint64_t)HL_BLOCK_LOCKED;
    }
}

void hl_log_reader_close(struct hl_log_reader *reader)
{
    if (reader->log) {
        reader->log->finished = true;
        munmap(reader->log, sizeof(*reader->log));
    }
    if (reader->descriptor >= 0)
        close(reader->descriptor);
}
