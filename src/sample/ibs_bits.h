/* The IBS fields that decide what other fields mean, and the CPUs on which fields are wrong. */
#pragma once

#include "sample/ibs.h"

/* A field's place: its register, its first bit and its width. */
#define HL_IBS_BITS(which, first, width) (HL_IBS_##which << 16 | (first) << 8 | (width))

enum hl_ibs_bits {
    HL_IBS_OP_ENABLED = HL_IBS_BITS(OP_CONTROL, 17, 1),
    HL_IBS_OP_VALID = HL_IBS_BITS(OP_CONTROL, 18, 1),

    HL_IBS_TAG_TO_RETIRE = HL_IBS_BITS(OP_DATA, 16, 16),
    HL_IBS_IS_BRANCH = HL_IBS_BITS(OP_DATA, 37, 1),
    HL_IBS_IP_INVALID = HL_IBS_BITS(OP_DATA, 38, 1),

    HL_IBS_SOURCE_LOW = HL_IBS_BITS(OP_DATA2, 0, 3),
    HL_IBS_OTHER_NODE = HL_IBS_BITS(OP_DATA2, 4, 1),
    HL_IBS_LINE_OWNED = HL_IBS_BITS(OP_DATA2, 5, 1),
    HL_IBS_SOURCE_HIGH = HL_IBS_BITS(OP_DATA2, 6, 2),
    HL_IBS_OTHER_SOCKET = HL_IBS_BITS(OP_DATA2, 9, 1),

    HL_IBS_IS_LOAD = HL_IBS_BITS(OP_DATA3, 0, 1),
    HL_IBS_IS_STORE = HL_IBS_BITS(OP_DATA3, 1, 1),
    HL_IBS_L1_TLB_MISS = HL_IBS_BITS(OP_DATA3, 2, 1),
    HL_IBS_L2_TLB_MISS = HL_IBS_BITS(OP_DATA3, 3, 1),
    HL_IBS_L1_MISS = HL_IBS_BITS(OP_DATA3, 7, 1),
    HL_IBS_UNCACHED = HL_IBS_BITS(OP_DATA3, 14, 1),
    HL_IBS_LOCKED = HL_IBS_BITS(OP_DATA3, 15, 1),
    HL_IBS_JOINED_MISS = HL_IBS_BITS(OP_DATA3, 16, 1),
    HL_IBS_ADDRESS_VALID = HL_IBS_BITS(OP_DATA3, 17, 1),
    HL_IBS_PHYSICAL_VALID = HL_IBS_BITS(OP_DATA3, 18, 1),
    HL_IBS_L2_MISS = HL_IBS_BITS(OP_DATA3, 20, 1),
    HL_IBS_IS_PREFETCH = HL_IBS_BITS(OP_DATA3, 21, 1),
    HL_IBS_WIDTH = HL_IBS_BITS(OP_DATA3, 22, 4),
    HL_IBS_MISS_LATENCY = HL_IBS_BITS(OP_DATA3, 32, 16),

    HL_IBS_FETCH_ENABLED = HL_IBS_BITS(FETCH_CONTROL, 48, 1),
    HL_IBS_FETCH_VALID = HL_IBS_BITS(FETCH_CONTROL, 49, 1),
    HL_IBS_FETCH_COMPLETE = HL_IBS_BITS(FETCH_CONTROL, 50, 1),
    HL_IBS_FETCH_PHYSICAL_VALID = HL_IBS_BITS(FETCH_CONTROL, 52, 1),
};

static inline unsigned hl_ibs_bits_first(unsigned bits)
{
    return bits >> 8 & 0xff;
}

static inline unsigned hl_ibs_bits_width(unsigned bits)
{
    return bits & 0xff;
}

static inline unsigned hl_ibs_get(const struct hl_ibs_sample *sample, unsigned bits)
{
    return (unsigned)(sample->registers[bits >> 16] >> hl_ibs_bits_first(bits) &
                      ((UINT64_C(1) << hl_ibs_bits_width(bits)) - 1));
}

/* DataSrc, which Zen 4 widened and renumbered. */
static inline unsigned hl_ibs_source(const struct hl_ibs_sample *sample, bool zen4)
{
    unsigned low = hl_ibs_get(sample, HL_IBS_SOURCE_LOW);
    return zen4 ? hl_ibs_get(sample, HL_IBS_SOURCE_HIGH) << 3 | low : low;
}

/* Whether a DataSrc is a cache, for which CacheHitSt has a meaning. */
static inline bool hl_ibs_source_is_cache(unsigned source, bool zen4)
{
    return source == 2 || (zen4 && (source == 1 || source == 5));
}

static inline bool hl_ibs_is_zen3(const struct hl_ibs_cpu *cpu)
{
    return cpu->family == 0x19 && (cpu->model < 0x10 || (cpu->model >= 0x20 && cpu->model < 0x60));
}

/* Errata 1238, 1293 and 1347. */
static inline bool hl_ibs_has_zen3_errata(const struct hl_ibs_cpu *cpu)
{
    return cpu->family == 0x19 && cpu->model < 0x10;
}

/* Erratum 1293: for these accesses OP_DATA2, L2Miss and the count of open misses are wrong. */
static inline bool hl_ibs_miss_details_are_wrong(const struct hl_ibs_cpu *cpu,
                                                 const struct hl_ibs_sample *sample)
{
    return hl_ibs_has_zen3_errata(cpu) &&
           (hl_ibs_get(sample, HL_IBS_JOINED_MISS) || hl_ibs_get(sample, HL_IBS_IS_PREFETCH));
}

static inline bool hl_ibs_is_zen6_or_later(const struct hl_ibs_cpu *cpu)
{
    unsigned group = cpu->model >> 4;
    return cpu->family > 0x1a || (cpu->family == 0x1a &&
                                  (group == 0x5 || (group >= 0x8 && group <= 0xa) || group == 0xc));
}
