/*
 * Goes through the records of a scanned recording, a chunk at a time:
 *
 *     struct hl_chunk chunk = {0};    // one for each thread
 *     hl_chunk_fetch(&chunk, recording, number, error);
 *     struct hl_chunk_walk walk = hl_chunk_walk(&chunk);
 *     while (hl_chunk_next_sample(&walk, &record)) {
 *         uint32_t event = hl_event_of_sample(&recording->events, &record);
 *         if (event != HL_NO_EVENT &&
 *             hl_sample_decode(&recording->events.items[event].layout, &record, WANTED, &sample))
 *             ...
 *     }
 *
 * Where chunks are cut depends on the file alone, never on the number of threads. Compressed
 * records are replaced by their contents, and Arm SPE packets by samples. Other AUX and tracing
 * payloads are left out.
 */
#pragma once

#include "perfdata/spe/piece.h"

/* Small enough to stay in a core's own cache between the kernel's copy and the walk. */
enum { HL_CHUNK_MAX_SIZE = 256 * 1024 };

struct hl_chunk {
    uint8_t *bytes;
    size_t size;
    uint64_t position;
    bool swapped;
    struct hl_spe_reader spe;
};

/* Replaces the chunk's contents. It fails if the file has shrunk since the scan. */
bool hl_chunk_fetch(struct hl_chunk *chunk, const struct hl_recording *recording, size_t number,
                    struct hl_error *error);

void hl_chunk_free(struct hl_chunk *chunk);

/* Keep it in a local variable, where it costs only registers. */
struct hl_chunk_walk {
    const uint8_t *next;
    size_t left;
    uint64_t end_position;
    bool swapped;
};

static inline struct hl_chunk_walk hl_chunk_walk(const struct hl_chunk *chunk)
{
    return (struct hl_chunk_walk){chunk->bytes, chunk->size, chunk->position + chunk->size,
                                  chunk->swapped};
}

static HL_ALWAYS_INLINE bool hl_chunk_next(struct hl_chunk_walk *walk, struct hl_record *record)
{
    if (!hl_record_at(walk->next, walk->left, walk->swapped, record))
        return false;
    record->position = walk->end_position - walk->left;
    walk->next += record->size;
    walk->left -= record->size;
    return true;
}

static HL_ALWAYS_INLINE bool hl_chunk_next_sample(struct hl_chunk_walk *walk,
                                                  struct hl_record *record)
{
    while (hl_chunk_next(walk, record))
        if (HL_LIKELY(record->type == HL_RECORD_SAMPLE))
            return true;
    return false;
}
