#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

enum { LONGEST_REAL = 400, LONGEST_SUGGESTED_NAME = 255 };

bool hl_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hl_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool hl_equal_ignoring_case(const char *left, const char *right)
{
    return hl_span_is_ignoring_case(hl_span_of(left), right);
}

char *hl_make_lower(char *text)
{
    for (char *next = text; next && *next; next++)
        *next = hl_lower(*next);
    return text;
}

const char *hl_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct hl_span hl_span_of(const char *text)
{
    return (struct hl_span){text, strlen(text)};
}

struct hl_span hl_span_trim(struct hl_span span)
{
    while (span.length > 0 && hl_is_space(span.text[0]))
        span = (struct hl_span){span.text + 1, span.length - 1};
    while (span.length > 0 && hl_is_space(span.text[span.length - 1]))
        span.length--;
    return span;
}

bool hl_span_is(struct hl_span span, const char *text)
{
    return strlen(text) == span.length &&
           (span.length == 0 || memcmp(span.text, text, span.length) == 0);
}

bool hl_span_is_ignoring_case(struct hl_span span, const char *text)
{
    for (size_t index = 0; index < span.length; index++) {
        if (!text[index] || hl_lower(span.text[index]) != hl_lower(text[index]))
            return false;
    }
    return text[span.length] == '\0';
}

bool hl_span_split(struct hl_span *rest, char separator, struct hl_span *piece)
{
    if (!rest->text)
        return false;
    const char *end = memchr(rest->text, separator, rest->length);
    *piece = (struct hl_span){rest->text, end ? (size_t)(end - rest->text) : rest->length};
    *rest = end ? (struct hl_span){end + 1, rest->length - piece->length - 1} : (struct hl_span){0};
    return true;
}

void hl_span_cut(struct hl_span span, char separator, struct hl_span *before, struct hl_span *after)
{
    const char *cut = memchr(span.text, separator, span.length);
    size_t length = cut ? (size_t)(cut - span.text) : span.length;
    *before = (struct hl_span){span.text, length};
    *after = cut ? (struct hl_span){cut + 1, span.length - length - 1} : (struct hl_span){0};
}

static unsigned digit_value(char character)
{
    if (hl_is_digit(character))
        return (unsigned)(character - '0');
    return hl_is_letter(character) ? (unsigned)(hl_lower(character) - 'a') + 10 : UINT8_MAX;
}

bool hl_parse_unsigned(struct hl_span span, unsigned base, uint64_t *value)
{
    bool has_prefix = span.length > 2 && span.text[0] == '0' && hl_lower(span.text[1]) == 'x';
    if (base == 0)
        base = has_prefix ? 16 : 10;
    uint64_t number = 0;
    for (size_t index = has_prefix && base == 16 ? 2 : 0; index < span.length; index++) {
        unsigned digit = digit_value(span.text[index]);
        if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    if (span.length == 0)
        return false;
    *value = number;
    return true;
}

bool hl_parse_real(struct hl_span span, double *value)
{
    if (span.length == 0 || span.length >= LONGEST_REAL || hl_is_space(span.text[0]))
        return false;

    char text[LONGEST_REAL];
    memcpy(text, span.text, span.length);
    text[span.length] = '\0';
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end;
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end != text + span.length || !isfinite(number))
        return false;
    *value = number;
    return true;
}

size_t hl_utf8_decode(const char *text, size_t length, uint32_t *code_point)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (length == 0)
        return 0;
    uint8_t first = (uint8_t)text[0];
    if (first < 0x80) {
        *code_point = first;
        return 1;
    }
    size_t size = (size_t)__builtin_clz(~((uint32_t)first << 24));
    if (size < 2 || size > 4 || size > length)
        return 0;
    uint32_t value = first & (0x7fU >> size);
    for (size_t index = 1; index < size; index++) {
        if (((uint8_t)text[index] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | ((uint8_t)text[index] & 0x3f);
    }
    bool is_surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < smallest[size] || value > 0x10ffff || is_surrogate)
        return 0;
    *code_point = value;
    return size;
}

size_t hl_edit_distance(struct hl_span left, struct hl_span right, size_t limit)
{
    size_t length_gap = HL_MAX(left.length, right.length) - HL_MIN(left.length, right.length);
    if (length_gap > limit || right.length > LONGEST_SUGGESTED_NAME)
        return limit + 1;

    size_t costs[LONGEST_SUGGESTED_NAME + 1];
    for (size_t column = 0; column <= right.length; column++)
        costs[column] = column;
    for (size_t row = 0; row < left.length; row++) {
        size_t diagonal = costs[0];
        size_t best = costs[0] = row + 1;
        for (size_t column = 1; column <= right.length; column++) {
            size_t change =
                diagonal + (hl_lower(left.text[row]) != hl_lower(right.text[column - 1]));
            diagonal = costs[column];
            costs[column] = HL_MIN(change, HL_MIN(costs[column], costs[column - 1]) + 1);
            best = HL_MIN(best, costs[column]);
        }
        if (best > limit)
            return limit + 1;
    }
    return HL_MIN(costs[right.length], limit + 1);
}

bool hl_starts_with_any(const char *text, const char *const *prefixes)
{
    while (text && *prefixes && !hl_starts_with(text, *prefixes))
        prefixes++;
    return text && *prefixes;
}
