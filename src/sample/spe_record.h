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
    struct hl_spe_shapes shapes;
};

/* Keeps the shapes that it has learnt. */
static inline void hl_spe_stream_restart(struct hl_spe_stream *stream, const uint8_t *bytes,
                                         size_t size, uint64_t offset)
{
    stream->bytes = bytes;
    stream->size = size;
    stream->offset = offset;
    stream->next = stream->damaged = 0;
}

/* Where the first packet from `at` on that is not padding begins, or the stream's size. */
static HL_ALWAYS_INLINE size_t hl_spe_skip_padding(const struct hl_spe_stream *stream, size_t at)
{
    while (at < stream->size &&
           (stream->bytes[at] == 0 || hl_spe_header_is_extended(stream->bytes[at]))) {
        struct hl_spe_packet packet =
            hl_spe_packet_at(stream->bytes + at, stream->size - at, stream->offset + at);
        if (packet.kind != HL_SPE_PADDING)
            break;
        at += packet.size;
    }
    return at;
}

static HL_ALWAYS_INLINE bool hl_spe_parse_by_shape(const struct hl_spe_stream *stream, size_t start,
                                                   struct hl_spe_record *restrict record)
{
    const uint8_t *bytes = stream->bytes + start;
    const struct hl_spe_shape *shape = stream->size - start >= HL_SPE_SHAPE_REACH
                                           ? hl_spe_shapes_find(&stream->shapes, bytes)
                                           : NULL;
    if (!shape)
        return false;
#pragma GCC unroll 16
    for (enum hl_spe_packet_kind kind = 0; kind <= HL_SPE_CONTEXT; kind++)
        record->payloads[kind] = hl_spe_shape_payload(shape, bytes, kind);
    record->payloads[HL_SPE_TIMESTAMP] = hl_spe_shape_payload(shape, bytes, HL_SPE_TIMESTAMP);
    record->present = shape->present;
    record->operation_class = shape->operation_class;
    record->start = start;
    record->end = start + shape->size;
    return true;
}

static inline bool hl_spe_has_byte(uint64_t word, uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    word ^= ones * byte;
    return (word - ones) & ~word & ones << 7;
}

/* A quick test that nearly all records pass: it has not swallowed the start of the next. */
static inline bool hl_spe_ends_cleanly(const struct hl_spe_stream *stream,
                                       const struct hl_spe_record *record)
{
    return stream->next == stream->size ||
           (stream->bytes[stream->next] == HL_SPE_PC_HEADER &&
            !hl_spe_has_byte(hl_spe_get(record, HL_SPE_TIMESTAMP), HL_SPE_PC_HEADER));
}

/* Parses packet by packet, learns shapes, and gets past damage. */
bool hl_spe_next_with_care(struct hl_spe_stream *stream, struct hl_spe_record *record);

/* False at the end of the stream. Inlined, so that only the payloads in use are loaded. */
static HL_ALWAYS_INLINE bool hl_spe_next(struct hl_spe_stream *stream, struct hl_spe_record *record)
{
    size_t start = stream->next;
    if (HL_LIKELY(hl_spe_parse_by_shape(stream, start, record))) {
        stream->next = hl_spe_skip_padding(stream, record->end);
        if (HL_LIKELY(hl_spe_ends_cleanly(stream, record)))
            return true;
        stream->next = start;
    }
    struct hl_spe_record parsed = {0};
    bool found = hl_spe_next_with_care(stream, &parsed);
    *record = parsed;
    return found;
}
