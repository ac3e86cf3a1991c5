#include "import/counts/number.h"

#include <math.h>
#include <string.h>

#define LONGEST_NUMBER 64
#define DIGITS_OF_A_ROUNDED_NUMBER 10

bool hl_is_all_digits(struct hl_span text)
{
    for (size_t at = 0; at < text.length; at++) {
        if (!hl_is_digit(text.text[at]))
            return false;
    }
    return text.length > 0;
}

bool hl_parse_decimal(struct hl_span text, double *value)
{
    char copy[LONGEST_NUMBER];
    if (text.length == 0 || text.length > sizeof(copy) ||
        (!hl_is_digit(text.text[0]) && text.text[0] != '-'))
        return false;
    for (size_t at = 0; at < text.length; at++) {
        if (hl_lower(text.text[at]) == 'x')
            return false;
        copy[at] = (char)(text.text[at] == ',' ? '.' : text.text[at]);
    }
    return hl_parse_real((struct hl_span){copy, text.length}, value);
}

static bool is_separator(char character)
{
    return character && strchr(".,' _", character);
}

static bool is_decimal_mark(char character)
{
    return character == '.' || character == ',';
}

/* Groups of three digits, or as in India and China of two and four, with one kind of mark. */
static bool is_well_grouped(struct hl_span digits, char *mark)
{
    size_t run = 0;
    *mark = 0;
    for (size_t at = 0; at < digits.length; at++) {
        char character = digits.text[at];
        if (hl_is_digit(character)) {
            run++;
            continue;
        }
        if (!is_separator(character) || (*mark && character != *mark) || run < (*mark ? 2U : 1U) ||
            run > 4 || digits.text[0] == '0')
            return false;
        *mark = character;
        run = 0;
    }
    return *mark ? run == 3 || run == 4 : run > 0;
}

/* Where the fraction's mark is, or the length if there is none. False when that cannot be told. */
static bool find_fraction(struct hl_span text, bool must_be_whole,
                          const struct hl_number_style *style, size_t *position)
{
    size_t first = 0, last = text.length - 1;
    while (first < last && hl_is_digit(text.text[first]))
        first++;
    while (last > first && hl_is_digit(text.text[last]))
        last--;
    char mark = text.text[last];
    *position = text.length;
    if (!is_decimal_mark(mark) || (first < last && text.text[first] == mark))
        return true;
    if (first < last || text.length - last != 4 || first > 3 || text.text[0] == '0') {
        *position = last;
        return true;
    }
    if (style->thousands_mark == mark)
        return true;
    if (must_be_whole)
        return !style->thousands_mark;
    if (style->decimal_mark == mark)
        *position = last;
    return style->decimal_mark != 0;
}

static enum hl_number_verdict parse_scientific(struct hl_span text, struct hl_reading *reading)
{
    if (!hl_parse_decimal(text, &reading->value) || reading->value < 0)
        return HL_NUMBER_BAD;
    bool is_rounded =
        text.length < DIGITS_OF_A_ROUNDED_NUMBER + strlen(".E+00") && reading->value > 1;
    return is_rounded ? HL_NUMBER_ROUNDED : HL_NUMBER_GOOD;
}

static enum hl_number_verdict parse_marked(struct hl_span text, bool must_be_whole,
                                           struct hl_number_style *style,
                                           struct hl_reading *reading)
{
    size_t position;
    if (!find_fraction(text, must_be_whole, style, &position))
        return HL_NUMBER_AMBIGUOUS;
    char thousands_mark;
    struct hl_span fraction = {text.text + position + 1, 0};
    if (position < text.length)
        fraction.length = text.length - position - 1;
    if (!is_well_grouped((struct hl_span){text.text, position}, &thousands_mark) ||
        (position < text.length && !hl_is_all_digits(fraction)))
        return HL_NUMBER_BAD;

    char plain[LONGEST_NUMBER];
    size_t length = 0, whole_length = 0;
    bool is_whole = true;
    for (size_t at = 0; at < text.length; at++) {
        if (at == position)
            plain[length++] = '.';
        else if (hl_is_digit(text.text[at]))
            plain[length++] = text.text[at];
        whole_length = at < position ? length : whole_length;
        is_whole = is_whole && (at <= position || text.text[at] == '0');
    }
    reading->is_whole =
        is_whole && hl_parse_unsigned((struct hl_span){plain, whole_length}, 10, &reading->whole);
    if (reading->is_whole)
        reading->value = (double)reading->whole;
    else if (!hl_parse_real((struct hl_span){plain, length}, &reading->value))
        return HL_NUMBER_BAD;

    if (thousands_mark)
        style->thousands_mark = thousands_mark;
    if (position < text.length)
        style->decimal_mark = text.text[position];
    else if (is_decimal_mark(thousands_mark))
        style->decimal_mark = thousands_mark == '.' ? ',' : '.';
    return HL_NUMBER_GOOD;
}

enum hl_number_verdict hl_parse_count(struct hl_span text, bool must_be_whole,
                                      struct hl_number_style *style, struct hl_reading *reading)
{
    if (text.length == 0 || text.length >= LONGEST_NUMBER)
        return HL_NUMBER_BAD;
    if (!hl_is_digit(text.text[0])) {
        bool unsupported = hl_span_is_ignoring_case(text, "<not supported>");
        reading->state = unsupported ? HL_READING_UNSUPPORTED : HL_READING_NOT_COUNTED;
        return unsupported || hl_span_is_ignoring_case(text, "<not counted>") ? HL_NUMBER_GOOD
                                                                              : HL_NUMBER_BAD;
    }
    reading->state = HL_READING_COUNTED;
    reading->is_whole = hl_parse_unsigned(text, 10, &reading->whole);
    if (reading->is_whole) {
        reading->value = (double)reading->whole;
        return HL_NUMBER_GOOD;
    }
    if (memchr(text.text, 'e', text.length) || memchr(text.text, 'E', text.length))
        return parse_scientific(text, reading);
    return parse_marked(text, must_be_whole, style, reading);
}

double hl_share_of_percent(double percent)
{
    return fmin(round(percent * 1e6) / 1e8, 1);
}
