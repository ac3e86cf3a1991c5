#include "sample/spe_packet.h"

enum { ADDRESS_HEADER = 0xb0, COUNTER_HEADER = 0x98 };

static const struct hl_spe_packet bad_packet = {HL_SPE_BAD, 1};

/* `high_index` comes from the first byte of an extended header. */
static struct hl_spe_packet indexed_header(uint8_t header, uint32_t high_index)
{
    uint32_t index = high_index << 3 | (header & 7U);
    if ((header & 0xf8) == ADDRESS_HEADER)
        return (struct hl_spe_packet){
            index <= HL_SPE_PREVIOUS_TARGET - HL_SPE_PC ? HL_SPE_PC + index : HL_SPE_OTHER_ADDRESS,
            .index = index};
    if ((header & 0xf8) == COUNTER_HEADER)
        return (struct hl_spe_packet){index <= HL_SPE_TRANSLATION_LATENCY - HL_SPE_TOTAL_LATENCY
                                          ? HL_SPE_TOTAL_LATENCY + index
                                          : HL_SPE_OTHER_COUNTER,
                                      .index = index};
    return bad_packet;
}

static struct hl_spe_packet short_header(uint8_t header)
{
    uint32_t index = header & 3U;
    if (header == HL_SPE_TIMESTAMP_HEADER)
        return (struct hl_spe_packet){HL_SPE_TIMESTAMP};
    if ((header & 0xcf) == 0x42)
        return (struct hl_spe_packet){HL_SPE_EVENTS};
    if ((header & 0xcf) == 0x43)
        return (struct hl_spe_packet){HL_SPE_DATA_SOURCE};
    if ((header & 0xfc) == 0x64)
        return (struct hl_spe_packet){HL_SPE_CONTEXT, .index = index};
    if ((header & 0xfc) == 0x48 && index <= HL_SPE_CLASS_BRANCH)
        return (struct hl_spe_packet){HL_SPE_OPERATION, .index = index};
    return indexed_header(header, 0);
}

static struct hl_spe_packet alignment(uint8_t header, size_t left, uint64_t offset)
{
    uint32_t multiple = 2U << (header & 3);
    size_t size = HL_MAX(multiple - offset % multiple, 2);
    return (struct hl_spe_packet){HL_SPE_PADDING, (uint32_t)HL_MIN(size, left)};
}

struct hl_spe_packet hl_spe_packet_parse(const uint8_t *bytes, size_t left, uint64_t offset)
{
    struct hl_cursor cursor = hl_cursor_over(bytes, left, HL_HOST_IS_BIG_ENDIAN);
    uint8_t first = hl_cursor_u8(&cursor);
    if (first <= HL_SPE_END_HEADER)
        return (struct hl_spe_packet){first == 0 ? HL_SPE_PADDING : HL_SPE_END, 1};

    bool is_extended = hl_spe_header_is_extended(first);
    uint8_t last = is_extended ? hl_cursor_u8(&cursor) : first;
    if (last == 0 && !cursor.overrun)
        return alignment(first, left, offset);
    struct hl_spe_packet packet =
        is_extended ? indexed_header(last, first & 3U) : short_header(first);
    for (unsigned byte = 0; byte < 1U << (last >> 4 & 3); byte++)
        packet.payload |= (uint64_t)hl_cursor_u8(&cursor) << 8 * byte;
    packet.size = (uint32_t)(left - cursor.left);
    return cursor.overrun || packet.kind == HL_SPE_BAD ? bad_packet : packet;
}
