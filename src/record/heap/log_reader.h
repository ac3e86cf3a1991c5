/* The recorder's side of the log: merges every thread's entries into the order of their stamps. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "record/heap/log.h"

struct hl_log_entry {
    enum hl_log_kind kind;
    uint32_t pid;
    uint32_t tid;
    uint32_t frame_count;
    uint64_t stamp;
    uint64_t address;
    uint64_t size;
    const uint64_t *frames;
};

struct hl_log_reader {
    struct hl_log *log;
    int descriptor;
    uint16_t *consumed; /* words, for each block */
    struct hl_log_run {
        uint64_t stamp; /* of its next entry */
        uint32_t block;
        uint32_t end;
    } * runs; /* a binary heap */
    size_t run_count;
};

bool hl_log_reader_open(struct hl_log_reader *reader, bool stamps_are_cycles,
                        struct hl_error *error);

/* Takes in what has been written so far, and frees the blocks that were read to their end. */
void hl_log_reader_refresh(struct hl_log_reader *reader);

/* The next entry, if its stamp is no later than `limit`. It lasts until the next refresh. */
bool hl_log_reader_next(struct hl_log_reader *reader, uint64_t limit, struct hl_log_entry *entry);

/* Closes the blocks of threads that have ended, as they cannot do that themselves. */
void hl_log_reader_reclaim(struct hl_log_reader *reader);

void hl_log_reader_close(struct hl_log_reader *reader);
