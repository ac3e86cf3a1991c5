#include "record/heap/log_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program can write anything into the log, so nothing in it may lead a read astray. */

bool hl_log_reader_open(struct hl_log_reader *reader, bool stamps_are_cycles,
                        struct hl_error *error)
{
    *reader = (struct hl_log_reader){
        .consumed = calloc(HL_LOG_BLOCKS, sizeof(*reader->consumed)),
        .runs = malloc(HL_LOG_BLOCKS * sizeof(*reader->runs)),
        .descriptor = memfd_create(HL_HEAP_LOG_FILE, MFD_CLOEXEC | MFD_ALLOW_SEALING),
    };
    if (!reader->consumed || !reader->runs)
        return hl_fail_memory(error);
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

static void sift_down(struct hl_log_reader *reader, size_t at)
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

static void take_in(struct hl_log_reader *reader, uint32_t index, bool is_closed)
{
    struct hl_log_block *block = &reader->log->blocks[index];
    uint32_t used = atomic_load_explicit(&block->used, memory_order_acquire);
    uint32_t next = reader->consumed[index];
    if (used <= HL_LOG_BLOCK_WORDS && next + HL_LOG_FRAMES <= used) {
        reader->runs[reader->run_count++] =
            (struct hl_log_run){block->words[next + HL_LOG_STAMP], index, used};
    } else if (is_closed) {
        reader->consumed[index] = 0;
        atomic_store_explicit(&block->used, 0, memory_order_relaxed);
        atomic_store_explicit(&reader->log->states[index], HL_BLOCK_FREE, memory_order_release);
    }
}

void hl_log_reader_refresh(struct hl_log_reader *reader)
{
    reader->run_count = 0;
    for (uint32_t index = 0; index < HL_LOG_BLOCKS; index++) {
        uint8_t state = atomic_load_explicit(&reader->log->states[index], memory_order_acquire);
        if (state != HL_BLOCK_FREE)
            take_in(reader, index, state == HL_BLOCK_CLOSED);
    }
    for (size_t at = reader->run_count / 2; at-- > 0;)
        sift_down(reader, at);
    reader->log->next_block = 0;
    reader->log->reads++;
}

/* Steps the first run over one entry. False if that entry is malformed. */
static inline bool take_entry(struct hl_log_reader *reader, struct hl_log_entry *entry)
{
    struct hl_log_run *run = &reader->runs[0];
    const struct hl_log_block *block = &reader->log->blocks[run->block];
    const uint64_t *words = block->words + reader->consumed[run->block];
    uint64_t summary = words[HL_LOG_SUMMARY];
    *entry = (struct hl_log_entry){.kind = (enum hl_log_kind)(summary >> 8 & 0xff),
                                   .pid = block->pid,
                                   .tid = block->tid,
                                   .frame_count = summary & 0xff,
                                   .stamp = run->stamp,
                                   .address = words[HL_LOG_ADDRESS],
                                   .size = summary >> 16,
                                   .frames = words + HL_LOG_FRAMES};

    uint32_t next = reader->consumed[run->block] + HL_LOG_FRAMES + entry->frame_count;
    bool is_whole = next <= run->end && entry->frame_count <= HL_SITE_MOST_FRAMES;
    reader->consumed[run->block] = (uint16_t)HL_MIN(next, run->end);
    if (next + HL_LOG_FRAMES <= run->end)
        run->stamp = block->words[next + HL_LOG_STAMP];
    else
        *run = reader->runs[--reader->run_count];
    sift_down(reader, 0);
    return is_whole;
}

bool hl_log_reader_next(struct hl_log_reader *reader, uint64_t limit, struct hl_log_entry *entry)
{
    while (reader->run_count > 0 && reader->runs[0].stamp <= limit) {
        if (take_entry(reader, entry))
            return true;
    }
    return false;
}

void hl_log_reader_reclaim(struct hl_log_reader *reader)
{
    for (uint32_t index = 0; index < HL_LOG_BLOCKS; index++) {
        const struct hl_log_block *block = &reader->log->blocks[index];
        /* Signal 0 only asks whether the thread exists. */
        if (reader->log->states[index] == HL_BLOCK_OPEN && reader->consumed[index] > 0 &&
            syscall(SYS_tgkill, block->pid, block->tid, 0) != 0 && errno == ESRCH)
            reader->log->states[index] = HL_BLOCK_CLOSED;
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
    free(reader->consumed);
    free(reader->runs);
}
