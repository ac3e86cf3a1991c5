#include "analysis/scan/times.h"

#include "sample/sample.h"

#define NANOSECONDS UINT64_C(1000000000)

/* A decimal number of `unit`, which is a power of ten, that comes to a whole number. */
static bool parse_in_unit(struct hl_span text, uint64_t unit, uint64_t *time)
{
    struct hl_span whole, fraction = text;
    if (!hl_span_split(&fraction, '.', &whole) || !hl_parse_unsigned(whole, 10, time) ||
        *time >= UINT64_MAX / unit)
        return false;
    *time *= unit;
    for (size_t at = 0; at < fraction.length; at++) {
        unit /= 10;
        if (unit == 0 || !hl_is_digit(fraction.text[at]))
            return false;
        *time += unit * (uint64_t)(fraction.text[at] - '0');
    }
    return true;
}

bool hl_parse_seconds(struct hl_span text, uint64_t *time)
{
    return parse_in_unit(text, NANOSECONDS, time);
}

bool hl_parse_time_range(struct hl_span text, struct hl_number_range *range)
{
    struct hl_span first, last = text;
    *range = (struct hl_number_range){0, HL_NO_TIME - 1};
    return hl_span_split(&last, ',', &first) &&
           (first.length == 0 || hl_parse_seconds(first, &range->first)) &&
           (last.length == 0 || hl_parse_seconds(last, &range->last)) &&
           range->first <= range->last;
}

bool hl_parse_duration(struct hl_span text, uint64_t *time)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } units[] = {{"", 1}, {"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", NANOSECONDS}};
    struct hl_span number = text;
    while (number.length > 0 && hl_is_letter(number.text[number.length - 1]))
        number.length--;
    struct hl_span unit = {text.text + number.length, text.length - number.length};
    for (size_t at = 0; at < HL_COUNT(units); at++) {
        if (hl_span_is(unit, units[at].name))
            return parse_in_unit(hl_span_trim(number), units[at].nanoseconds, time);
    }
    return false;
}

static bool parse_percent(struct hl_span text, double *share)
{
    double percent;
    if (text.length < 2 || text.text[text.length - 1] != '%' ||
        !hl_parse_real((struct hl_span){text.text, text.length - 1}, &percent))
        return false;
    *share = percent / 100;
    return percent >= 0 && percent <= 100;
}

bool hl_parse_share_range(struct hl_span text, struct hl_share_range *range)
{
    struct hl_span left, right = text;
    if (hl_span_split(&right, '-', &left) && right.text)
        return parse_percent(left, &range->first) && parse_percent(right, &range->last) &&
               range->first <= range->last;
    uint64_t slice = 1;
    double width;
    right = text;
    if ((hl_span_split(&right, '/', &left) && right.text &&
         !hl_parse_unsigned(right, 10, &slice)) ||
        slice == 0 || !parse_percent(left, &width))
        return false;
    *range = (struct hl_share_range){width * (double)(slice - 1), width * (double)slice};
    return range->first < 1;
}
