/* The recorder's side of the log: merges every thread's entries into the order of their stamps. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "record/heap/log.h"

struct hl_log_entry {
    enum hl_log_kind kind;
    uint64_t stamp;
    uint64_t address;
    uint64_t size;
    uint64_t detail;
    const uint64_t *frames; /* of HL_LOG_STACK: `size` of them, HL_SITE_MOST_FRAMES at most */
};

struct hl_log_batch {
    uint32_t process;
    size_t count;
    struct hl_log_entry entries[HL_LOG_BLOCK_WORDS / 2];
};

struct hl_log_reader {
    struct hl_log *log;
    int descriptor;
    uint16_t consumed[HL_LOG_BLOCKS]; /* words */
    struct hl_log_run {
        uint64_t stamp; /* of its next entry */
        uint32_t process;
        uint16_t block;
        uint16_t end;
    } runs[HL_LOG_BLOCKS]; /* a binary heap */
    size_t run_count;
};

bool hl_log_reader_open(struct hl_log_reader *reader, bool stamps_are_cycles,
                        struct hl_error *error);

/* Takes in what has been written so far, and gives the number of blocks in use. */
size_t hl_log_reader_refresh(struct hl_log_reader *reader);

/* The next entries with stamps up to `limit`; false if there are none. They last until recycling.
 */
bool hl_log_reader_next(struct hl_log_reader *reader, uint64_t limit, struct hl_log_batch *batch);

/* Frees the blocks that were read to their end. */
void hl_log_reader_recycle(struct hl_log_reader *reader);

/* For a process that is gone, and may have been killed in the middle of an entry. */
void hl_log_reader_unlock(struct hl_log_reader *reader, uint32_t process);

void hl_log_reader_close(struct hl_log_reader *reader);
