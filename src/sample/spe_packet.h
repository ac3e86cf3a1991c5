/* The packets of Arm's Statistical Profiling Extension: a header of one or two bytes, a payload. */
#pragma once

#include "base/cursor.h"
#include "base/packer.h"

enum hl_spe_packet_kind {
    /* The addresses, and then the counters, are in the order of their indexes. */
    HL_SPE_PC,
    HL_SPE_BRANCH_TARGET,
    HL_SPE_VIRTUAL_ADDRESS,
    HL_SPE_PHYSICAL_ADDRESS,
    HL_SPE_PREVIOUS_TARGET,
    HL_SPE_TOTAL_LATENCY,
    HL_SPE_ISSUE_LATENCY,
    HL_SPE_TRANSLATION_LATENCY,
    HL_SPE_EVENTS,
    HL_SPE_DATA_SOURCE,
    HL_SPE_OPERATION,

    /* A record may have several of these. */
    HL_SPE_CONTEXT,
    HL_SPE_OTHER_ADDRESS,
    HL_SPE_OTHER_COUNTER,
    HL_SPE_PADDING,

    /* These end a record. */
    HL_SPE_TIMESTAMP,
    HL_SPE_END,
    HL_SPE_BAD, /* no header, or a packet that is cut short */
};

struct hl_spe_packet {
    enum hl_spe_packet_kind kind;
    uint32_t size;  /* with the header */
    uint32_t index; /* of an address, counter or context; an operation's class */
    uint64_t payload;
};

enum hl_spe_class { HL_SPE_CLASS_OTHER, HL_SPE_CLASS_MEMORY, HL_SPE_CLASS_BRANCH };

/* Bits of the Events packet. A miss is the bit after its access. */
enum hl_spe_event {
    HL_SPE_L1_ACCESS = 1 << 2,
    HL_SPE_TLB_ACCESS = 1 << 4,
    HL_SPE_TLB_WALK = 1 << 5,
    HL_SPE_LAST_LEVEL_ACCESS = 1 << 8,
    HL_SPE_REMOTE_ACCESS = 1 << 10,
    HL_SPE_L2_ACCESS = 1 << 19,
    HL_SPE_DATA_MODIFIED = 1 << 21,
    HL_SPE_RECENTLY_FETCHED = 1 << 22,
    HL_SPE_DATA_SNOOPED = 1 << 23,
};

enum { HL_SPE_PC_HEADER = 0xb0, HL_SPE_TIMESTAMP_HEADER = 0x71, HL_SPE_END_HEADER = 0x01 };
enum { HL_SPE_WORD_PACKET_SIZE = 9 };

#define HL_SPE_ADDRESS_BITS ((UINT64_C(1) << 56) - 1)

static inline bool hl_spe_header_is_extended(uint8_t first)
{
    return (first & 0xfc) == 0x20;
}

/*
 * The packet at `bytes`, of which `left` (at least 1) may be read. `offset` is its place in the AUX
 * area, which an alignment packet depends on. A run of zeros may come as one packet or as several.
 */
struct hl_spe_packet hl_spe_packet_parse(const uint8_t *bytes, size_t left, uint64_t offset);

/* The same, with the headers that cores write most as constants, so that sizes are predicted. */
static HL_ALWAYS_INLINE struct hl_spe_packet hl_spe_packet_at(const uint8_t *bytes, size_t left,
                                                              uint64_t offset)
{
    if (HL_UNLIKELY(left < HL_SPE_WORD_PACKET_SIZE))
        return hl_spe_packet_parse(bytes, left, offset);
    uint64_t word = hl_load_u64(bytes + 1, HL_HOST_IS_BIG_ENDIAN);
    switch (bytes[0]) {
    case 0x00:
        return (struct hl_spe_packet){HL_SPE_PADDING,
                                      word ? 1 + (uint32_t)__builtin_ctzll(word) / 8 : 9};
    case 0x43:
        return (struct hl_spe_packet){HL_SPE_DATA_SOURCE, 2, 0, (uint8_t)word};
    case 0x48:
    case 0x49:
    case 0x4a:
        return (struct hl_spe_packet){HL_SPE_OPERATION, 2, bytes[0] & 3U, (uint8_t)word};
    case 0x52:
        return (struct hl_spe_packet){HL_SPE_EVENTS, 3, 0, (uint16_t)word};
    case 0x53:
        return (struct hl_spe_packet){HL_SPE_DATA_SOURCE, 3, 0, (uint16_t)word};
    case 0x62:
        return (struct hl_spe_packet){HL_SPE_EVENTS, 5, 0, (uint32_t)word};
    case 0x64:
    case 0x65:
        return (struct hl_spe_packet){HL_SPE_CONTEXT, 5, bytes[0] & 3U, (uint32_t)word};
    case HL_SPE_TIMESTAMP_HEADER:
        return (struct hl_spe_packet){HL_SPE_TIMESTAMP, 9, 0, word};
    case 0x98:
        return (struct hl_spe_packet){HL_SPE_TOTAL_LATENCY, 3, 0, (uint16_t)word};
    case 0x99:
        return (struct hl_spe_packet){HL_SPE_ISSUE_LATENCY, 3, 1, (uint16_t)word};
    case 0x9a:
        return (struct hl_spe_packet){HL_SPE_TRANSLATION_LATENCY, 3, 2, (uint16_t)word};
    case HL_SPE_PC_HEADER:
        return (struct hl_spe_packet){HL_SPE_PC, 9, 0, word};
    case 0xb1:
        return (struct hl_spe_packet){HL_SPE_BRANCH_TARGET, 9, 1, word};
    case 0xb2:
        return (struct hl_spe_packet){HL_SPE_VIRTUAL_ADDRESS, 9, 2, word};
    case 0xb3:
        return (struct hl_spe_packet){HL_SPE_PHYSICAL_ADDRESS, 9, 3, word};
    default:
        return hl_spe_packet_parse(bytes, left, offset);
    }
}

/* What the payload of an operation of HL_SPE_CLASS_MEMORY says. */
static inline bool hl_spe_is_store(uint64_t operation)
{
    return operation & 0x01;
}

static inline bool hl_spe_is_extended(uint64_t operation)
{
    return (operation & 0xe2) == 0x02;
}

static inline bool hl_spe_is_atomic_or_exclusive(uint64_t operation)
{
    return hl_spe_is_extended(operation) && (operation & 0x0c);
}

/* For HL_SPE_CLASS_OTHER: SVE, SME or Advanced SIMD. */
static inline bool hl_spe_is_vector_arithmetic(uint64_t operation)
{
    return (operation & 0x09) == 0x08 || (operation & 0xfc) == 0x04;
}
