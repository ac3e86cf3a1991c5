/* Text eight bytes at a time, in a word whose lowest byte comes first. */
#pragma once

#include "base/cursor.h"
#include "base/packer.h"

#define HL_EIGHT_OF(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint64_t hl_load_octet(const char *text)
{
    return hl_load_u64(text, HL_HOST_IS_BIG_ENDIAN);
}

/* The top bit of each byte that equals `byte`. */
static inline uint64_t hl_octet_matches(uint64_t octet, uint8_t byte)
{
    uint64_t others = octet ^ HL_EIGHT_OF(byte);
    return ~(((others & HL_EIGHT_OF(0x7f)) + HL_EIGHT_OF(0x7f)) | others) & HL_EIGHT_OF(0x80);
}

/* Cheaper, but only the lowest bit that it sets is sure to be a match. */
static inline uint64_t hl_octet_first_match(uint64_t octet, uint8_t byte)
{
    uint64_t others = octet ^ HL_EIGHT_OF(byte);
    return (others - HL_EIGHT_OF(1)) & ~others & HL_EIGHT_OF(0x80);
}
