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

/* Sixteen bytes, for the compiler's vector operations. A comparison sets all bits of a match. */
typedef char hl_sixteen __attribute__((vector_size(16)));

static inline hl_sixteen hl_load_sixteen(const char *text)
{
    hl_sixteen bytes;
    memcpy(&bytes, text, sizeof(bytes));
    return bytes;
}

/* The place of the first match, or 16. */
static inline size_t hl_first_match(hl_sixteen matches)
{
    uint64_t low = hl_load_octet((const char *)&matches);
    uint64_t high = hl_load_octet((const char *)&matches + 8);
    if ((low | high) == 0)
        return 16;
    return (low ? 0 : 8) + (size_t)__builtin_ctzll(low ? low : high) / 8;
}
