#include "analysis/filter.h"

#include "base/text.h"
#include "sample/sample.h"

#define NANOSECONDS UINT64_C(1000000000)
#define FRACTION_DIGITS 9

bool hl_filter_add_directions(struct hl_filter *filter, const char *text, struct hl_error *error)
{
    struct hl_span word;
    for (struct hl_span rest = hl_span_of(text); hl_span_split(&rest, ',', &word);) {
        if (hl_span_is_ignoring_case(word, "load"))
            filter->directions |= HL_OP_LOAD;
        else if (hl_span_is_ignoring_case(word, "store"))
            filter->directions |= HL_OP_STORE;
        else
            return hl_fail(error, HL_ERROR_USAGE, "'%.*s' is no type of access; use load or store",
                           HL_SPAN_ARGUMENTS(word));
    }
    return true;
}

/* Splits at the first separator. Without one, `left` is all of it. */
static bool cut(struct hl_span span, char separator, struct hl_span *left, struct hl_span *right)
{
    const char *at = memchr(span.text, separator, span.length);
    *left = (struct hl_span){span.text, at ? (size_t)(at - span.text) : span.length};
    *right = at ? (struct hl_span){at + 1, span.length - left->length - 1} : hl_span_of("");
    return at;
}

bool hl_filter_add_numbers(struct hl_number_ranges *ranges, const char *text,
                           struct hl_error *error)
{
    struct hl_span item, first, last;
    for (struct hl_span rest = hl_span_of(text); hl_span_split(&rest, ',', &item);) {
        struct hl_number_range range;
        if (!cut(hl_span_trim(item), '-', &first, &last))
            last = first;
        if (!hl_parse_unsigned(first, 10, &range.first) ||
            !hl_parse_unsigned(last, 10, &range.last) || range.first > range.last)
            return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a list of numbers such as 0,4-7",
                           text);
        if (!hl_array_push(ranges, range))
            return hl_fail_memory(error);
    }
    return true;
}

/* Exactly, which a double cannot do. Leaves `time` alone when the text is empty. */
static bool parse_seconds(struct hl_span text, uint64_t *time)
{
    if (text.length == 0)
        return true;
    struct hl_span whole, fraction;
    uint64_t seconds, nanoseconds = 0;
    cut(text, '.', &whole, &fraction);
    if (!hl_parse_unsigned(whole, 10, &seconds) || seconds >= UINT64_MAX / NANOSECONDS ||
        fraction.length > FRACTION_DIGITS ||
        (fraction.length > 0 && !hl_parse_unsigned(fraction, 10, &nanoseconds)))
        return false;
    for (size_t digits = fraction.length; digits < FRACTION_DIGITS; digits++)
        nanoseconds *= 10;
    *time = seconds * NANOSECONDS + nanoseconds;
    return true;
}

static bool parse_time_range(struct hl_span text, struct hl_number_range *range)
{
    struct hl_span first, last;
    *range = (struct hl_number_range){0, HL_NO_TIME - 1};
    cut(text, ',', &first, &last);
    return parse_seconds(first, &range->first) && parse_seconds(last, &range->last) &&
           range->first <= range->last;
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

/* "20%-50%", "10%/3" for the third tenth, or "10%" for the first. */
static bool parse_share_range(struct hl_span text, struct hl_share_range *range)
{
    struct hl_span left, right;
    if (cut(text, '-', &left, &right))
        return parse_percent(left, &range->first) && parse_percent(right, &range->last) &&
               range->first <= range->last;
    uint64_t slice = 1;
    double width;
    if ((cut(text, '/', &left, &right) && !hl_parse_unsigned(right, 10, &slice)) || slice == 0 ||
        !parse_percent(left, &width))
        return false;
    *range = (struct hl_share_range){width * (double)(slice - 1), width * (double)slice};
    return range->first < 1;
}

bool hl_filter_add_times(struct hl_filter *filter, const char *text, struct hl_error *error)
{
    bool in_shares = strchr(text, '%');
    struct hl_span item;
    for (struct hl_span rest = hl_span_of(text);
         hl_span_split(&rest, in_shares ? ',' : ' ', &item);) {
        struct hl_share_range share;
        struct hl_number_range range;
        item = hl_span_trim(item);
        if (item.length == 0)
            continue;
        if (in_shares ? !parse_share_range(item, &share) : !parse_time_range(item, &range))
            return hl_fail(error, HL_ERROR_USAGE,
                           "'%.*s' is not a range of time; use seconds as in 12.5,14 or shares of "
                           "the recording as in 20%%-50%%",
                           HL_SPAN_ARGUMENTS(item));
        if (in_shares ? !hl_array_push(&filter->time_shares, share)
                      : !hl_array_push(&filter->times, range))
            return hl_fail_memory(error);
    }
    return true;
}

static bool add_name(struct hl_filter *filter, struct hl_string_list *names, struct hl_span name)
{
    const char *copy = hl_arena_substring(&filter->arena, name.text, name.length);
    return copy && hl_array_push(names, copy);
}

/* The length of a list's first name. Commas inside <...>, and an event's /.../, are its own. */
static size_t first_name_length(const char *text, bool is_event)
{
    size_t length = 0, depth = 0;
    bool in_terms = false;
    for (; text[length] && (text[length] != ',' || depth > 0 || in_terms); length++) {
        depth += text[length] == '<';
        depth -= text[length] == '>' && depth > 0;
        in_terms ^= is_event && text[length] == '/';
    }
    return length;
}

bool hl_filter_add_names(struct hl_filter *filter, struct hl_string_list *names, const char *text,
                         struct hl_error *error)
{
    for (;; text++) {
        size_t length = first_name_length(text, names == &filter->events);
        if (length == 0)
            return hl_fail(error, HL_ERROR_USAGE, "a name in the list is empty");
        if (!add_name(filter, names, (struct hl_span){text, length}))
            return hl_fail_memory(error);
        text += length;
        if (!*text)
            return true;
    }
}

bool hl_filter_is_empty(const struct hl_filter *filter)
{
    return !(filter->directions || filter->events.count || filter->comms.count ||
             filter->dsos.count || filter->symbols.count || filter->pids.count ||
             filter->tids.count || filter->cpus.count || filter->times.count ||
             filter->time_shares.count);
}

void hl_filter_free(struct hl_filter *filter)
{
    hl_array_free(&filter->events);
    hl_array_free(&filter->comms);
    hl_array_free(&filter->dsos);
    hl_array_free(&filter->symbols);
    hl_array_free(&filter->pids);
    hl_array_free(&filter->tids);
    hl_array_free(&filter->cpus);
    hl_array_free(&filter->times);
    hl_array_free(&filter->time_shares);
    hl_arena_free(&filter->arena);
}
