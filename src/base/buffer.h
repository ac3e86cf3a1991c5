/*
 * Growable bytes or text. A zeroed buffer is empty. When memory runs out, `failed` is set and
 * stays set, so a run of appends needs one check at its end.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct hl_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

bool hl_buffer_grow(struct hl_buffer *buffer, size_t more);

/* Where to write up to `more` bytes, or NULL. Add what was written to `size`. */
static inline char *hl_buffer_reserve(struct hl_buffer *buffer, size_t more)
{
    /* One byte always stays free for hl_buffer_string's terminator. */
    if (HL_UNLIKELY(buffer->capacity - buffer->size <= more) && !hl_buffer_grow(buffer, more))
        return NULL;
    return buffer->data + buffer->size;
}

static inline void hl_buffer_add(struct hl_buffer *buffer, const void *bytes, size_t size)
{
    char *end = hl_buffer_reserve(buffer, size);
    if (end && size > 0) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

static inline void hl_buffer_add_text(struct hl_buffer *buffer, const char *text)
{
    hl_buffer_add(buffer, text, strlen(text));
}

static inline void hl_buffer_add_char(struct hl_buffer *buffer, char character)
{
    hl_buffer_add(buffer, &character, 1);
}

void hl_buffer_repeat(struct hl_buffer *buffer, char character, size_t count);
void hl_buffer_format(struct hl_buffer *buffer, const char *format, ...) HL_PRINTF(2, 3);
void hl_buffer_vformat(struct hl_buffer *buffer, const char *format, va_list arguments)
    HL_PRINTF(2, 0);

/* Several times faster than printf. Decimal is padded with spaces, hex (no 0x) with zeros. */
void hl_buffer_add_decimal(struct hl_buffer *buffer, uint64_t value, size_t width);
void hl_buffer_add_signed(struct hl_buffer *buffer, int64_t value);
void hl_buffer_add_hex(struct hl_buffer *buffer, uint64_t value, size_t width);

/* The shortest text that reads back as the same number, with a point in every locale. */
void hl_buffer_add_real(struct hl_buffer *buffer, double value);

/* The contents as a C string, valid until the next change. Never NULL. */
const char *hl_buffer_string(struct hl_buffer *buffer);

void hl_buffer_free(struct hl_buffer *buffer);
