#include "base/buffer.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/digits.h"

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

#ifdef __SIZEOF_INT128__
/* The same digits as printf and strtod find below, for usual sizes; see bench/tools/reals.c. */
static bool add_usual_real(struct hl_buffer *buffer, double value)
{
    if (!(value >= 1e-3 && value < 1e14))
        return false;
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    int shift = DBL_MANT_DIG - exponent;
    size_t decimals = 0;
    for (unsigned __int128 scale = 1; decimals < HL_MOST_DECIMAL_DIGITS; scale *= 10, decimals++) {
        unsigned __int128 exact = mantissa * scale, half = (unsigned __int128)1 << (shift - 1);
        unsigned __int128 digits = (exact + half) >> shift, back = digits << shift;
        /* Nearer to this double than to its neighbours; below a power of two they are closer. */
        unsigned __int128 error = back > exact ? back - exact : exact - back;
        if (error * (mantissa & (mantissa - 1) ? 2 : 4) >= scale)
            continue;
        char text[2 * HL_MOST_DECIMAL_DIGITS];
        size_t length = (size_t)(hl_write_decimal(text, (uint64_t)digits, decimals + 1) - text);
        for (char *pad = text; *pad == ' '; pad++)
            *pad = '0';
        hl_buffer_add(buffer, text, length - decimals);
        hl_buffer_add_char(buffer, '.');
        hl_buffer_add(buffer, text + length - decimals, decimals);
        return true;
    }
    return false;
}
#endif

void hl_buffer_add_real(struct hl_buffer *buffer, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        hl_buffer_add_signed(buffer, (int64_t)value);
        return;
    }
#ifdef __SIZEOF_INT128__
    if (add_usual_real(buffer, value))
        return;
#endif
    /* The program that embeds us may have set a locale with a decimal comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), before = uselocale(plain);
    char number[48];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number, sizeof(number), "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(number, NULL) == value)
            break;
    }
    uselocale(before);
    if (plain)
        freelocale(plain);
    buffer->failed |= !plain;
    hl_buffer_add_text(buffer, number);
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
