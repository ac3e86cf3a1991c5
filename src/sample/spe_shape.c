#include "sample/spe_shape.h"

bool hl_spe_shape_learn(struct hl_spe_shape *shape, const uint8_t *bytes, size_t size)
{
    if (size > HL_SPE_SHAPE_BYTES)
        return false;
    *shape = (struct hl_spe_shape){.size = (uint32_t)size};
    uint8_t *mask = (uint8_t *)shape->mask;
    memcpy(shape->pattern, bytes, size);
    memset(mask, 0xff, size);
    for (size_t at = 0; at < size;) {
        struct hl_spe_packet packet = hl_spe_packet_parse(bytes + at, size - at, 0);
        if (hl_spe_header_is_extended(bytes[at]))
            return false;
        size_t payload_size = packet.size - 1;
        shape->present |= 1U << packet.kind;
        if (payload_size > 0) {
            memset(mask + at + 1, 0, payload_size);
            shape->offsets[packet.kind] = (uint8_t)(at + 1);
            shape->payload_masks[packet.kind] = UINT64_MAX >> (64 - 8 * payload_size);
        }
        if (packet.kind == HL_SPE_OPERATION)
            shape->operation_class = (enum hl_spe_class)packet.index;
        at += packet.size;
    }
    return true;
}
