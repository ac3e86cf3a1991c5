#include "sample/spe_record.h"

enum { SINGLE_KINDS = (1 << HL_SPE_CONTEXT) - 1 };

static HL_ALWAYS_INLINE size_t skip_padding(const struct hl_spe_stream *stream, size_t at)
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

size_t hl_spe_skip_padding(const struct hl_spe_stream *stream, size_t start)
{
    return skip_padding(stream, start);
}

static bool parse(const struct hl_spe_stream *stream, size_t start, struct hl_spe_record *record)
{
    const uint8_t *bytes = stream->bytes;
    size_t limit = HL_MIN(stream->size, start + HL_SPE_LONGEST_RECORD);
    uint32_t present = 0;
    for (size_t at = start; at < limit;) {
        struct hl_spe_packet packet = hl_spe_packet_at(bytes + at, limit - at, stream->offset + at);
        if (HL_UNLIKELY(present & SINGLE_KINDS & 1U << packet.kind))
            return false;
        present |= 1U << packet.kind;
        record->payloads[packet.kind] = packet.payload;
        if (packet.kind == HL_SPE_OPERATION)
            record->operation_class = (enum hl_spe_class)packet.index;
        at += packet.size;
        if (packet.kind >= HL_SPE_TIMESTAMP) {
            record->present = present;
            record->start = start;
            record->end = at;
            return packet.kind != HL_SPE_BAD && hl_spe_has(record, HL_SPE_PC);
        }
    }
    return false;
}

static HL_ALWAYS_INLINE bool parse_by_shape(const struct hl_spe_stream *stream, size_t start,
                                            struct hl_spe_record *restrict record)
{
    const uint8_t *bytes = stream->bytes + start;
    const struct hl_spe_shape *shape = stream->shapes, *end = shape + stream->shape_count;
    if (stream->size - start < HL_SPE_SHAPE_REACH)
        return false;
    while (shape < end && !hl_spe_shape_matches(shape, bytes))
        shape++;
    if (shape == end)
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

/* Among damage, a record must have an operation too to be believed. */
static bool parse_whole(const struct hl_spe_stream *stream, size_t start,
                        struct hl_spe_record *record)
{
    return parse(stream, start, record) && hl_spe_has(record, HL_SPE_OPERATION);
}

static bool has_byte(uint64_t word, uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    word ^= ones * byte;
    return (word - ones) & ~word & ones << 7;
}

/* A quick test that spares nearly all records the next one. */
static bool ends_cleanly(const struct hl_spe_stream *stream, const struct hl_spe_record *record)
{
    return stream->next == stream->size ||
           (stream->bytes[stream->next] == HL_SPE_PC_HEADER &&
            !has_byte(hl_spe_get(record, HL_SPE_TIMESTAMP), HL_SPE_PC_HEADER));
}

/*
 * A record that was cut short may take the start of the next for its own end. The rest of that one
 * then makes no sense. If so, the record is replaced by the one that it has swallowed.
 */
static bool recover_swallowed(const struct hl_spe_stream *stream, struct hl_spe_record *record)
{
    struct hl_spe_record next;
    if (parse_by_shape(stream, stream->next, &next) || parse(stream, stream->next, &next))
        return false;
    for (size_t at = record->start + 1; at < record->end; at++) {
        if (stream->bytes[at] == HL_SPE_PC_HEADER && parse_whole(stream, at, &next) &&
            next.end > record->end) {
            *record = next;
            return true;
        }
    }
    return false;
}

static bool may_follow_record(const uint8_t *bytes, size_t at)
{
    return bytes[at - 1] == HL_SPE_END_HEADER ||
           (at >= HL_SPE_WORD_PACKET_SIZE &&
            bytes[at - HL_SPE_WORD_PACKET_SIZE] == HL_SPE_TIMESTAMP_HEADER);
}

/* Cores write the PC first, but the architecture leaves the order open. */
static bool skip_damage(struct hl_spe_stream *stream, size_t start, struct hl_spe_record *record)
{
    stream->damaged++;
    for (size_t at = start + 1; at < stream->size; at++) {
        if ((stream->bytes[at] == HL_SPE_PC_HEADER || may_follow_record(stream->bytes, at)) &&
            parse_whole(stream, skip_padding(stream, at), record))
            return true;
    }
    return false;
}

static bool parse_and_learn(struct hl_spe_stream *stream, size_t start,
                            struct hl_spe_record *record)
{
    if (!parse(stream, start, record))
        return false;
    if (stream->shape_count < HL_SPE_MOST_SHAPES)
        stream->shape_count += hl_spe_shape_learn(&stream->shapes[stream->shape_count],
                                                  stream->bytes + start, record->end - start);
    return true;
}

bool hl_spe_next(struct hl_spe_stream *stream, struct hl_spe_record *record)
{
    size_t start = skip_padding(stream, stream->next);
    stream->next = stream->size;
    if (start == stream->size)
        return false;
    if (HL_UNLIKELY(!parse_by_shape(stream, start, record)) &&
        !parse_and_learn(stream, start, record) && !skip_damage(stream, start, record))
        return false;
    for (;; stream->damaged++) {
        stream->next = skip_padding(stream, record->end);
        if (HL_LIKELY(ends_cleanly(stream, record)) || !recover_swallowed(stream, record))
            return true;
    }
}
