/*
 * Walks one stretch of a source, cutting it into chunks and setting aside what is not a sample.
 *
 * Only a record's header tells where the next one starts, which would make the walk sequential.
 * So a worker guesses where the first record of its segment is; the scan believes the result only
 * if the previous segment turns out to end just there, and walks the segment again if not.
 */
#pragma once

#include "base/buffer.h"
#include "perfdata/reader.h"

enum { HL_SEGMENT_SIZE = 4 << 20 };

enum hl_segment_ending {
    HL_SEGMENT_WHOLE,
    HL_SEGMENT_CUT,        /* the record at `end` runs past the end of the source */
    HL_SEGMENT_CORRUPT,    /* what is at `end` is no record */
    HL_SEGMENT_COMPRESSED, /* the record at `end` is the first compressed one */
};

/* A zeroed segment is empty, and one that has been used can be used again. */
struct hl_segment {
    uint64_t begin, end; /* offsets in the source */
    enum hl_segment_ending ending;
    HL_ARRAY(struct hl_chunk_place) chunks;
    struct hl_buffer others; /* each record after its position */
    uint8_t *window;
};

/* Walks the records that start from `begin` up to `limit`. */
bool hl_segment_walk(struct hl_segment *segment, const struct hl_data_source *source, bool swapped,
                     uint64_t begin, uint64_t limit, struct hl_error *error);

/* The first offset from `*offset` on at which records seem to start, or UINT64_MAX. */
bool hl_segment_guess(struct hl_segment *segment, const struct hl_data_source *source, bool swapped,
                      uint64_t *offset, struct hl_error *error);

/* Takes the next record off a cursor over `others`. */
bool hl_segment_next_other(struct hl_cursor *others, struct hl_record *record);

void hl_segment_free(struct hl_segment *segment);

/* How many bytes that are no records follow this one. */
uint64_t hl_record_payload_size(const struct hl_record *record);

static inline bool hl_record_is_compressed(const struct hl_record *record)
{
    return record->type == HL_RECORD_COMPRESSED || record->type == HL_RECORD_COMPRESSED2;
}
