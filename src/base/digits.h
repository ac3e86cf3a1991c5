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

static inline size_t hl_decimal_digits(uint64_t value)
{
    static const uint64_t powers[] = {0,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      UINT64_C(10000000000),
                                      UINT64_C(100000000000),
                                      UINT64_C(1000000000000),
                                      UINT64_C(10000000000000),
                                      UINT64_C(100000000000000),
                                      UINT64_C(1000000000000000),
                                      UINT64_C(10000000000000000),
                                      UINT64_C(100000000000000000),
                                      UINT64_C(1000000000000000000),
                                      UINT64_C(10000000000000000000)};
    /* 1233 / 4096 is log10(2), so this is right or one short. */
    size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + (value >= powers[guess]);
}

/* Padded with spaces. */
static inline char *hl_write_decimal(char *next, uint64_t value, size_t width)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t digits = hl_decimal_digits(value);
    for (; width > digits; width--)
        *next++ = ' ';
    char *pair = next + digits;
    for (; value >= 100; value /= 100)
        memcpy(pair -= 2, &pairs[value % 100 * 2], 2);
    pair[-1] = pairs[value * 2 + 1];
    next[0] = pairs[value * 2 + (value < 10)];
    return next + digits;
}
