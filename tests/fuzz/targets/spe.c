/* A stream of Arm SPE packets: each record must be what its packets say, one by one. */
#include "fuzz/target.h"

#include "sample/spe_access.h"
#include "sample/spe_text.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_record(const struct hl_spe_stream *stream, const struct hl_spe_record *record,
                         struct hl_buffer *text)
{
    struct hl_spe_record plain = {0};
    for (size_t at = record->start; at < record->end;) {
        struct hl_spe_packet packet = hl_spe_packet_parse(stream->bytes + at, record->end - at, at);
        at += packet.size;
        require(packet.kind != HL_SPE_BAD &&
                (packet.kind >= HL_SPE_TIMESTAMP) == (at == record->end));
        plain.payloads[packet.kind] = packet.payload;
        plain.present |= 1U << packet.kind;
        require(packet.kind != HL_SPE_OPERATION || packet.index == record->operation_class);
        text->size = 0;
        hl_spe_add_text(text, &packet);
    }
    require(plain.present == record->present && hl_spe_has(record, HL_SPE_PC));
    for (enum hl_spe_packet_kind kind = 0; kind <= HL_SPE_CONTEXT; kind++)
        require(hl_spe_get(record, kind) == plain.payloads[kind]);
    require(hl_spe_get(record, HL_SPE_TIMESTAMP) == plain.payloads[HL_SPE_TIMESTAMP]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const uint64_t midrs[] = {0, 0x410fd0c0, 0xc00fac40, 0x480fd060};
    const struct hl_spe_core core = hl_spe_core_of(midrs[size % HL_COUNT(midrs)], 0);
    struct hl_spe_stream stream = {bytes, size};
    struct hl_buffer text = {0};
    struct hl_spe_record record;
    for (size_t end = 0; hl_spe_next(&stream, &record); end = record.end) {
        require(end <= record.start && record.start < record.end && record.end <= size);
        check_record(&stream, &record, &text);
        if (hl_spe_is_sample(&record))
            hl_spe_describe(&core, &record, &(struct hl_sample){0});
    }
    hl_buffer_free(&text);
    return 0;
}
