#include "sample/spe_record.h"

enum { SINGLE_KINDS = (1 << HL_SPE_CONTEXT) - 1 };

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

/* Among damage, a record must have an operation too to be believed. */
static bool parse_whole(const struct hl_spe_stream *stream, size_t start,
                        struct hl_spe_record *record)
{
    return parse(stream, start, record) && hl_spe_has(record, HL_SPE_OPERATION);
}

/*
 * A record that was cut short may take the start of the next for its own end. The rest of that one
 * then makes no sense. If so, the record is replaced by the one that it has swallowed.
 */
static bool recover_swallowed(const struct hl_spe_stream *stream, struct hl_spe_record *record)
{
    struct hl_spe_record next;
    if (hl_spe_parse_by_shape(stream, stream->next, &next) || parse(stream, stream->next, &next))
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
            parse_whole(stream, hl_spe_skip_padding(stream, at), record))
            return true;
    }
    return false;
}

static bool parse_and_learn(struct hl_spe_stream *stream, size_t start,
                            struct hl_spe_record *record)
{
    if (!parse(stream, start, record))
        return false;
    /* Near the end, even a known shape is not matched. */
    if (stream->size - start >= HL_SPE_SHAPE_REACH)
        hl_spe_shapes_learn(&stream->shapes, stream->bytes + start, record->end - start);
    return true;
}

bool hl_spe_next_with_care(struct hl_spe_stream *stream, struct hl_spe_record *record)
{
    size_t start = hl_spe_skip_padding(stream, stream->next);
    stream->next = stream->size;
    if (start == stream->size)
        return false;
    if (HL_UNLIKELY(!hl_spe_parse_by_shape(stream, start, record)) &&
        !parse_and_learn(stream, start, record) && !skip_damage(stream, start, record))
        return false;
    for (;; stream->damaged++) {
        stream->next = hl_spe_skip_padding(stream, record->end);
        if (HL_LIKELY(hl_spe_ends_cleanly(stream, record)) || !recover_swallowed(stream, record))
            return true;
    }
}
