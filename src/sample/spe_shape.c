#include "sample/spe_shape.h"

/* False if the record is too long, or has an extended header, such as an alignment. */
static bool take_shape(struct hl_spe_shape *shape, const uint8_t *bytes, size_t size)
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

static bool allows(const struct hl_spe_shape *shape, size_t offset, unsigned byte)
{
    return !((((const uint8_t *)shape->pattern)[offset] ^ byte) &
             ((const uint8_t *)shape->mask)[offset]);
}

/* Two shapes are alike up to a header. It is 0 for equal ones. */
static size_t first_difference(const struct hl_spe_shape *one, const struct hl_spe_shape *other)
{
    for (size_t at = 0; at < one->size; at++) {
        if (!allows(one, at, ((const uint8_t *)other->pattern)[at]))
            return at;
    }
    return 0;
}

/* The shapes form a tree, which forks in fewer places than it has leaves. */
static void choose_probes(struct hl_spe_shapes *shapes)
{
    uint64_t offsets = 0;
    for (size_t one = 0; one < shapes->count; one++) {
        for (size_t other = 0; other < one; other++)
            offsets |= UINT64_C(1) << first_difference(&shapes->items[one], &shapes->items[other]);
    }
    for (shapes->probe_count = 0; offsets != 0; offsets &= offsets - 1) {
        struct hl_spe_probe *probe = &shapes->probes[shapes->probe_count++];
        *probe = (struct hl_spe_probe){(uint16_t)__builtin_ctzll(offsets)};
        for (size_t at = 0; at < shapes->count; at++) {
            for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
                probe->allowed[byte] |=
                    (uint16_t)(allows(&shapes->items[at], probe->offset, byte) << at);
        }
    }
}

/* Once all places are taken, shapes are replaced slowly, since learning costs more than parsing. */
void hl_spe_shapes_learn(struct hl_spe_shapes *shapes, const uint8_t *bytes, size_t size)
{
    enum { MISSES_PER_CHANGE = 1 << 14 };
    bool is_full = shapes->count == HL_SPE_MOST_SHAPES;
    struct hl_spe_shape shape;
    if ((is_full && ++shapes->misses % MISSES_PER_CHANGE != 0) || !take_shape(&shape, bytes, size))
        return;
    shapes->items[is_full ? shapes->misses / MISSES_PER_CHANGE % HL_SPE_MOST_SHAPES
                          : shapes->count++] = shape;
    choose_probes(shapes);
}
