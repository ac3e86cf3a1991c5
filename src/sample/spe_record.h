/*
 * Gathers SPE packets into records, each of which describes one sampled operation.
 *
 * A stream can only be parsed forwards, and has no checksum. A record counts as damaged if it has a
 * bad byte, a field twice, no PC or no end. The next one is then looked for from its second byte
 * on, since a packet that was cut short swallows the start of what follows.
 */
#pragma once

#include "sample/spe_shape.h"

/* The architecture allows no more. */
enum { HL_SPE_LONGEST_RECORD = 2048 };
enum { HL_SPE_MOST_SHAPES = 8 };

struct hl_spe_record {
    uint64_t payloads[HL_SPE_BAD + 1]; /* by kind; read only those in `present` */
    uint32_t present;                  /* a bit for each kind */
    enum hl_spe_class operation_class;
    size_t start, end; /* in the stream */
};

static inline bool hl_spe_has(const struct hl_spe_record *record, enum hl_spe_packet_kind kind)
{
    return record->present >> kind & 1;
}

/* 0 for a packet that is absent. */
static inline uint64_t hl_spe_get(const struct hl_spe_record *record, enum hl_spe_packet_kind kind)
{
    return hl_spe_has(record, kind) ? record->payloads[kind] : 0;
}

struct hl_spe_stream {
    const uint8_t *bytes;
    size_t size;
    uint64_t offset; /* of `bytes` in the AUX area */
    size_t next;
    uint64_t damaged; /* stretches that were skipped */
    size_t shape_count;
    struct hl_spe_shape shapes[HL_SPE_MOST_SHAPES];
};

/* False at the end of the stream. */
bool hl_spe_next(struct hl_spe_stream *stream, struct hl_spe_record *record);

/* Where the first packet from `start` on that is not padding begins, or the stream's size. */
size_t hl_spe_skip_padding(const struct hl_spe_stream *stream, size_t start);
