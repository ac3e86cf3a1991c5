#include "analysis/scan/filter.h"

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

bool hl_filter_add_numbers(struct hl_number_ranges *ranges, const char *text,
                           struct hl_error *error)
{
    struct hl_span item, first, last;
    for (struct hl_span rest = hl_span_of(text); hl_span_split(&rest, ',', &item);) {
        struct hl_number_range range;
        last = hl_span_trim(item);
        hl_span_split(&last, '-', &first);
        if (!last.text)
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
        if (in_shares ? !hl_parse_share_range(item, &share) : !hl_parse_time_range(item, &range))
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
             filter->time_shares.count || filter->conditions.count);
}

void hl_filter_describe(struct hl_buffer *out, const struct hl_filter *filter)
{
    const struct {
        size_t count;
        const char *name;
    } lists[] = {
        {filter->directions, "kind of access"},
        {filter->events.count, "event"},
        {filter->comms.count, "command"},
        {filter->dsos.count, "binary"},
        {filter->symbols.count, "function"},
        {filter->pids.count, "process"},
        {filter->tids.count, "thread"},
        {filter->cpus.count, "CPU"},
        {filter->times.count + filter->time_shares.count, "time"},
    };
    size_t start = out->size;
    for (size_t at = 0; at < HL_COUNT(lists); at++) {
        if (lists[at].count > 0)
            hl_buffer_format(out, "%s%s", out->size > start ? ", " : "", lists[at].name);
    }
    for (size_t at = 0; at < filter->conditions.count; at++)
        hl_buffer_format(out, "%s--where %.200s", out->size > start ? ", " : "",
                         filter->conditions.items[at].written);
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
    hl_array_free(&filter->conditions);
    hl_arena_free(&filter->arena);
}
