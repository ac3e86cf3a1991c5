/* The cursor's counterpart: builds binary output in either byte order. A zeroed one is empty. */
#pragma once

#include "base/buffer.h"

#define HL_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* For the few things, such as bit fields, that swapping bytes does not put right. */
static inline bool hl_is_big_endian(bool swapped)
{
    return swapped != HL_HOST_IS_BIG_ENDIAN;
}

struct hl_packer {
    struct hl_buffer bytes; /* check `failed` once, at the end */
    bool swapped;           /* the output's byte order is not the host's */
};

static inline void hl_store_u16(void *bytes, uint16_t value, bool swapped)
{
    value = swapped ? __builtin_bswap16(value) : value;
    memcpy(bytes, &value, sizeof(value));
}

static inline void hl_store_u32(void *bytes, uint32_t value, bool swapped)
{
    value = swapped ? __builtin_bswap32(value) : value;
    memcpy(bytes, &value, sizeof(value));
}

static inline void hl_store_u64(void *bytes, uint64_t value, bool swapped)
{
    value = swapped ? __builtin_bswap64(value) : value;
    memcpy(bytes, &value, sizeof(value));
}

static inline void hl_put_bytes(struct hl_packer *out, const void *bytes, size_t size)
{
    hl_buffer_add(&out->bytes, bytes, size);
}

static inline void hl_put_zeros(struct hl_packer *out, size_t count)
{
    hl_buffer_repeat(&out->bytes, 0, count);
}

static inline void hl_put_u8(struct hl_packer *out, uint8_t value)
{
    hl_put_bytes(out, &value, sizeof(value));
}

static inline void hl_put_u16(struct hl_packer *out, uint16_t value)
{
    hl_store_u16(&value, value, out->swapped);
    hl_put_bytes(out, &value, sizeof(value));
}

static inline void hl_put_u32(struct hl_packer *out, uint32_t value)
{
    hl_store_u32(&value, value, out->swapped);
    hl_put_bytes(out, &value, sizeof(value));
}

static inline void hl_put_u64(struct hl_packer *out, uint64_t value)
{
    hl_store_u64(&value, value, out->swapped);
    hl_put_bytes(out, &value, sizeof(value));
}

static inline size_t hl_round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* The text, its terminator, and zeros up to a multiple of `alignment` bytes. */
static inline void hl_put_text(struct hl_packer *out, const char *text, size_t alignment)
{
    size_t length = strlen(text);
    hl_put_bytes(out, text, length);
    hl_put_zeros(out, hl_round_up(length + 1, alignment) - length);
}
