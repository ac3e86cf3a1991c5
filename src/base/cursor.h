/*
 * The one way to parse binary input. A read past the end gives zero or NULL and sets `overrun`,
 * which stays set, so a run of reads needs one check at its end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct hl_cursor {
    const uint8_t *next;
    size_t left;
    bool swapped; /* the input's byte order is not the host's */
    bool overrun;
};

static inline struct hl_cursor hl_cursor_over(const void *bytes, size_t size, bool swapped)
{
    return (struct hl_cursor){.next = bytes, .left = size, .swapped = swapped};
}

/* Steps over `count` items and returns the first, which may be unaligned. */
static inline const uint8_t *hl_cursor_items(struct hl_cursor *cursor, uint64_t count,
                                             size_t item_size)
{
    size_t size;
    if (HL_UNLIKELY(__builtin_mul_overflow(count, item_size, &size) || size > cursor->left)) {
        cursor->overrun = true;
        cursor->left = 0;
        return NULL;
    }
    const uint8_t *start = cursor->next;
    if (size > 0) {
        cursor->next += size;
        cursor->left -= size;
    }
    return start;
}

static inline const uint8_t *hl_cursor_bytes(struct hl_cursor *cursor, uint64_t size)
{
    return hl_cursor_items(cursor, size, 1);
}

/* Steps over `size` bytes and returns a cursor that is confined to them. */
static inline struct hl_cursor hl_cursor_part(struct hl_cursor *cursor, uint64_t size)
{
    const uint8_t *start = hl_cursor_bytes(cursor, size);
    struct hl_cursor part = hl_cursor_over(start, start ? (size_t)size : 0, cursor->swapped);
    part.overrun = cursor->overrun;
    return part;
}

/* Unchecked loads, for hot paths that have checked a whole record's size already. */
static inline uint16_t hl_load_u16(const void *bytes, bool swapped)
{
    uint16_t value;
    memcpy(&value, bytes, sizeof(value));
    return swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t hl_load_u32(const void *bytes, bool swapped)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof(value));
    return swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t hl_load_u64(const void *bytes, bool swapped)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof(value));
    return swapped ? __builtin_bswap64(value) : value;
}

static inline uint8_t hl_cursor_u8(struct hl_cursor *cursor)
{
    const uint8_t *bytes = hl_cursor_bytes(cursor, sizeof(uint8_t));
    return bytes ? *bytes : 0;
}

static inline uint16_t hl_cursor_u16(struct hl_cursor *cursor)
{
    const uint8_t *bytes = hl_cursor_bytes(cursor, sizeof(uint16_t));
    return bytes ? hl_load_u16(bytes, cursor->swapped) : 0;
}

static inline uint32_t hl_cursor_u32(struct hl_cursor *cursor)
{
    const uint8_t *bytes = hl_cursor_bytes(cursor, sizeof(uint32_t));
    return bytes ? hl_load_u32(bytes, cursor->swapped) : 0;
}

static inline uint64_t hl_cursor_u64(struct hl_cursor *cursor)
{
    const uint8_t *bytes = hl_cursor_bytes(cursor, sizeof(uint64_t));
    return bytes ? hl_load_u64(bytes, cursor->swapped) : 0;
}

/* Steps over a text field of `size` bytes. The text ends at the first NUL, or with the field. */
static inline const char *hl_cursor_text(struct hl_cursor *cursor, uint64_t size, size_t *length)
{
    const char *text = (const char *)hl_cursor_bytes(cursor, size);
    *length = text ? strnlen(text, (size_t)size) : 0;
    return text ? text : "";
}
