#include "base/buffer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/digits.h"
#include "base/text.h"

enum { USUAL_LINE = 128 };

bool hl_buffer_grow(struct hl_buffer *buffer, size_t more)
{
    if (more == SIZE_MAX || !hl_array_grow(&buffer->data, &buffer->capacity, buffer->size,
                                           HL_MAX(more + 1, (size_t)USUAL_LINE), 1)) {
        buffer->failed = true;
        return false;
    }
    return true;
}

void hl_buffer_repeat(struct hl_buffer *buffer, char character, size_t count)
{
    char *end = hl_buffer_reserve(buffer, count);
    if (end) {
        memset(end, character, count);
        buffer->size += count;
    }
}

void hl_buffer_format(struct hl_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void hl_buffer_vformat(struct hl_buffer *buffer, const char *format, va_list arguments)
{
    char *end = hl_buffer_reserve(buffer, USUAL_LINE);
    if (!end)
        return;
    va_list again;
    va_copy(again, arguments);
    size_t room = buffer->capacity - buffer->size;
    int length = vsnprintf(end, room, format, arguments);
    if (length >= 0 && (size_t)length >= room && (end = hl_buffer_reserve(buffer, (size_t)length)))
        vsnprintf(end, (size_t)length + 1, format, again);
    va_end(again);
    if (length >= 0 && end)
        buffer->size += (size_t)length;
    else
        buffer->failed = true;
}

void hl_buffer_add_decimal(struct hl_buffer *buffer, uint64_t value, size_t width)
{
    char *start = hl_buffer_reserve(buffer, HL_MAX(width, HL_MOST_DECIMAL_DIGITS));
    if (start)
        buffer->size += (size_t)(hl_write_decimal(start, value, width) - start);
}

void hl_buffer_add_signed(struct hl_buffer *buffer, int64_t value)
{
    if (value < 0)
        hl_buffer_add_char(buffer, '-');
    hl_buffer_add_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void hl_buffer_add_hex(struct hl_buffer *buffer, uint64_t value, size_t width)
{
    char *start = hl_buffer_reserve(buffer, HL_MOST_HEX_DIGITS);
    if (start)
        buffer->size +=
            (size_t)(hl_write_hex(start, value, HL_MIN(width, HL_MOST_HEX_DIGITS)) - start);
}

/* The program that embeds us may have set a locale whose decimal mark is anything else. */
static void add_with_decimal_point(struct hl_buffer *buffer, const char *number)
{
    bool marked = false;
    for (; *number; number++) {
        if (hl_is_digit(*number) || hl_is_letter(*number) || *number == '-' || *number == '+') {
            hl_buffer_add_char(buffer, *number);
        } else if (!marked) {
            hl_buffer_add_char(buffer, '.');
            marked = true;
        }
    }
}

void hl_buffer_add_real(struct hl_buffer *buffer, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        hl_buffer_add_signed(buffer, (int64_t)value);
        return;
    }
    char number[48];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number, sizeof(number), "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(number, NULL) == value)
            break;
    }
    add_with_decimal_point(buffer, number);
}

const char *hl_buffer_string(struct hl_buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void hl_buffer_free(struct hl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct hl_buffer){0};
}
