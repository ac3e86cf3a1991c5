/* Digits written straight into memory, for loops that format millions of numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HL_MOST_HEX_DIGITS = 16, HL_MOST_DECIMAL_DIGITS = 20 };

/* Eight digits at once: each nibble gets a byte, and those above 9 are moved on to the letters. */
static inline char *hl_write_hex32(char *next, uint32_t value)
{
    uint64_t bytes = value;
    bytes = (bytes << 16 | bytes) & UINT64_C(0x0000ffff0000ffff);
    bytes = (bytes << 8 | bytes) & UINT64_C(0x00ff00ff00ff00ff);
    bytes = (bytes << 4 | bytes) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    const uint64_t ones = UINT64_C(0x0101010101010101);
    bytes += '0' * ones + ('a' - '9' - 1) * ((bytes + 6 * ones) >> 4 & ones);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        bytes = __builtin_bswap64(bytes);
    return mempcpy(next, &bytes, sizeof(bytes));
}

/* Each returns the end of what it wrote. Hex needs room for all 16 digits, whatever the width. */
static inline char *hl_write_hex(char *next, uint64_t value, size_t width)
{
    size_t digits = (size_t)(64 - __builtin_clzll(value | 1) + 3) / 4;
    digits = digits > width ? digits : width;
    value <<= 4 * (HL_MOST_HEX_DIGITS - digits);
    hl_write_hex32(hl_write_hex32(next, (uint32_t)(value >> 32)), (uint32_t)value);
    return next + digits;
}

/* Padded with spaces. */
static inline char *hl_write_decimal(char *next, uint64_t value, size_t width)
{
    size_t digits = 1;
    for (uint64_t bound = 10; digits < HL_MOST_DECIMAL_DIGITS && value >= bound; bound *= 10)
        digits++;
    for (; width > digits; width--)
        *next++ = ' ';
    char *digit = next + digits;
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--digit = (char)('0' + pair % 10);
        *--digit = (char)('0' + pair / 10);
    }
    digit[-1] = (char)('0' + value % 10);
    next[0] = (char)('0' + (value >= 10 ? value / 10 : value));
    return next + digits;
}
