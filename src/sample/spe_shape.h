/*
 * A core writes its records in a few shapes: the same headers and padding at the same offsets.
 * Matching a known shape takes a few vector operations, where parsing takes a branch for each
 * packet.
 */
#pragma once

#include "sample/spe_packet.h"

enum { HL_SPE_SHAPE_WORDS = 8, HL_SPE_SHAPE_BYTES = 64, HL_SPE_MOST_SHAPES = 16 };

/* How far from a record's start its shape reads, since each payload is loaded as a whole word. */
enum { HL_SPE_SHAPE_REACH = HL_SPE_SHAPE_BYTES + sizeof(uint64_t) };

struct hl_spe_shape {
    uint64_t mask[HL_SPE_SHAPE_WORDS]; /* all that is not payload */
    uint64_t pattern[HL_SPE_SHAPE_WORDS];
    uint64_t payload_masks[HL_SPE_END]; /* by kind; 0 for one that is absent */
    uint8_t offsets[HL_SPE_END];
    uint32_t present;
    enum hl_spe_class operation_class;
    uint32_t size;
};

/* A byte that tells shapes apart. */
struct hl_spe_probe {
    uint16_t offset;
    uint16_t allowed[UINT8_MAX + 1]; /* by its value: a bit for each shape */
};

/* Zeroed is empty. */
struct hl_spe_shapes {
    size_t count, probe_count, misses;
    struct hl_spe_shape items[HL_SPE_MOST_SHAPES];
    struct hl_spe_probe probes[HL_SPE_MOST_SHAPES];
};

/* Takes a whole record that no shape has matched. It may be passed over. */
void hl_spe_shapes_learn(struct hl_spe_shapes *shapes, const uint8_t *bytes, size_t size);

static HL_ALWAYS_INLINE bool hl_spe_shape_matches(const struct hl_spe_shape *shape,
                                                  const uint8_t *bytes)
{
    typedef uint64_t word_pair __attribute__((vector_size(16), aligned(1), may_alias));
    const word_pair *record = (const word_pair *)bytes, *mask = (const word_pair *)shape->mask,
                    *pattern = (const word_pair *)shape->pattern;
    word_pair differences = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < HL_SPE_SHAPE_WORDS / 2; at++)
        differences |= (record[at] ^ pattern[at]) & mask[at];
    return (differences[0] | differences[1]) == 0;
}

/* NULL if none matches. Trying each in turn would take a branch that cannot be predicted. */
static HL_ALWAYS_INLINE const struct hl_spe_shape *
hl_spe_shapes_find(const struct hl_spe_shapes *shapes, const uint8_t *bytes)
{
    unsigned candidates = (1U << shapes->count) - 1;
    for (size_t at = 0; at < shapes->probe_count; at++)
        candidates &= shapes->probes[at].allowed[bytes[shapes->probes[at].offset]];
    if (candidates == 0)
        return NULL;
    const struct hl_spe_shape *shape = &shapes->items[__builtin_ctz(candidates)];
    return hl_spe_shape_matches(shape, bytes) ? shape : NULL;
}

static HL_ALWAYS_INLINE uint64_t hl_spe_shape_payload(const struct hl_spe_shape *shape,
                                                      const uint8_t *bytes,
                                                      enum hl_spe_packet_kind kind)
{
    return hl_load_u64(bytes + shape->offsets[kind], HL_HOST_IS_BIG_ENDIAN) &
           shape->payload_masks[kind];
}
