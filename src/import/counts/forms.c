#include "import/counts/forms.h"

#include <inttypes.h>

#define LONGEST_THREAD_NAME 15

static const char *const one_word_events[] = {
    "cycles", "instructions", "branches", "cs", "faults", "migrations", "slots", "dummy", "tsc",
};

static bool has_separator_at(const char *at, const char *end, const char *separator, size_t length)
{
    return *at == *separator && (size_t)(end - at) >= length && memcmp(at, separator, length) == 0;
}

static const char *skip_quoted(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"'))
            break;
    }
    return at;
}

void hl_split_fields(struct hl_span line, const char *separator, struct hl_fields *fields)
{
    const char *at = line.text, *end = hl_span_end(line);
    size_t length = strlen(separator);
    for (fields->count = 0; fields->count < HL_MAX_FIELDS; at += length) {
        while (at < end && *at == ' ' && *separator != ' ')
            at++;
        const char *start = at;
        if (at < end && *at == '"')
            at = skip_quoted(at, end);
        else if (end - at > 5 && memcmp(at, "<not ", 5) == 0)
            at += 5;
        while (at < end && !has_separator_at(at, end, separator, length))
            at++;
        struct hl_span field = hl_span_trim(hl_span_between(start, at));
        if (field.length >= 2 && field.text[0] == '"' && field.text[field.length - 1] == '"')
            field = hl_span_trim((struct hl_span){field.text + 1, field.length - 2});
        fields->items[fields->count++] = field;
        if (at == end)
            break;
    }
}

static void note_scope(struct hl_counts_reader *reader, struct hl_span scope)
{
    double *literal = &reader->gatherer->facts.context.literals[HL_LITERAL_TARGET_CPU];
    if (scope.length > 0 && reader->gatherer->row_total == 0 &&
        hl_scope_kind_of(scope) != HL_SCOPE_REGION)
        *literal = hl_scope_kind_of(scope) != HL_SCOPE_THREAD;
}

enum hl_line_verdict hl_accept_row(struct hl_counts_reader *reader, struct hl_counts_row *row,
                                   struct hl_span count, bool must_be_whole)
{
    struct hl_number_style style = reader->style;
    enum hl_number_verdict verdict = hl_parse_count(count, must_be_whole, &style, &row->reading);
    bool is_tentative =
        row->may_be_output && reader->start != HL_AT_LINE_START && !hl_is_in_run(reader);
    if (verdict == HL_NUMBER_BAD ||
        (verdict == HL_NUMBER_AMBIGUOUS && (row->hidden || is_tentative)))
        return HL_LINE_OTHER;
    if (verdict == HL_NUMBER_AMBIGUOUS) {
        hl_error_set(reader->error, HL_ERROR_INPUT, HL_NO_POSITION,
                     "%s: line %" PRIu64 ": the mark in '%.*s' could stand for decimals or for "
                     "thousands; remove it, or add a 0 if it is for decimals",
                     reader->lines->name, reader->lines->number, HL_SPAN_ARGUMENTS(count));
        return HL_LINE_FAILED;
    }
    if (verdict == HL_NUMBER_ROUNDED && !row->hidden)
        hl_warn(reader->gatherer->warnings,
                "%s has counts with an exponent, which a spreadsheet may have rounded",
                reader->lines->name);
    if (!row->hidden)
        reader->style = style;
    if (reader->has_tentative_rows && !row->may_be_output)
        hl_gather_heading(reader->gatherer);
    reader->has_tentative_rows = is_tentative || (reader->has_tentative_rows && row->may_be_output);
    reader->has_unprefixed_rows |=
        !row->may_be_output && reader->start == HL_AT_LINE_START && !reader->prefix.shape[0];
    note_scope(reader, row->scope);
    return hl_gather_row(reader->gatherer, row, reader->error) ? HL_LINE_READ : HL_LINE_FAILED;
}

void hl_accept_printed(struct hl_counts_reader *reader, struct hl_span value, struct hl_span label)
{
    if (reader->gatherer->snapshot_total > 0 || label.length == 0)
        return;
    const char *space = memrchr(label.text, ' ', label.length);
    hl_gather_printed(reader->gatherer,
                      space ? hl_span_between(space + 1, hl_span_end(label)) : label, value);
}

static bool is_numbered(struct hl_span part, const char *prefix)
{
    size_t length = strlen(prefix);
    return part.length > length &&
           hl_span_is_ignoring_case((struct hl_span){part.text, length}, prefix) &&
           hl_is_all_digits(hl_span_between(part.text + length, hl_span_end(part)));
}

static enum hl_scope_kind kind_of_perfs_scope(struct hl_span label)
{
    static const char *const levels[] = {"S", "N", "D", "C", "CLS", "L", "ID"};
    if (is_numbered(label, "CPU"))
        return HL_SCOPE_CPU;
    bool is_set = label.length > 0;
    struct hl_span rest = label, part = {0};
    while (is_set && hl_span_split(&rest, '-', &part)) {
        is_set = false;
        for (size_t at = 0; at < HL_COUNT(levels) && !is_set; at++)
            is_set = is_numbered(part, levels[at]);
    }
    if (is_set)
        return HL_SCOPE_SET;
    const char *dash = label.length > 0 ? memrchr(label.text, '-', label.length) : NULL;
    bool is_thread = dash && dash > label.text &&
                     hl_is_all_digits(hl_span_between(dash + 1, hl_span_end(label)));
    /* Only a name that a program gave itself has blanks. Anything else here is a prefix. */
    if (is_thread && memchr(label.text, ' ', label.length))
        is_thread = dash - label.text <= LONGEST_THREAD_NAME && hl_is_letter(label.text[0]);
    for (const char *mark = ">|\t"; is_thread && *mark; mark++)
        is_thread = !memchr(label.text, *mark, label.length);
    return is_thread ? HL_SCOPE_THREAD : HL_SCOPE_NONE;
}

static bool has_prefix(struct hl_span label, const char *prefix)
{
    return label.length >= strlen(prefix) && memcmp(label.text, prefix, strlen(prefix)) == 0;
}

bool hl_scope_has_region(struct hl_span label)
{
    return has_prefix(label, HL_REGION_SCOPE) || has_prefix(label, HL_WHOLE_RUN_SCOPE);
}

enum hl_scope_kind hl_scope_kind_of(struct hl_span label)
{
    if (!hl_scope_has_region(label))
        return hl_span_is(label, HL_OTHER_THREADS_SCOPE) ? HL_SCOPE_THREAD
                                                         : kind_of_perfs_scope(label);
    const char *slash = memrchr(label.text, '/', label.length);
    enum hl_scope_kind kind =
        slash ? kind_of_perfs_scope(hl_span_between(slash + 1, hl_span_end(label))) : HL_SCOPE_NONE;
    return kind == HL_SCOPE_NONE ? HL_SCOPE_REGION : kind;
}

bool hl_looks_like_event(struct hl_span name)
{
    if (name.length < 2 || !hl_is_letter(name.text[0]) || strchr(".:,", name.text[name.length - 1]))
        return false;
    size_t slashes = 0;
    for (size_t at = 0; at < name.length; at++) {
        if (strchr("_.:-", name.text[at]) || (name.text[at] == '/' && ++slashes == 2))
            return true;
    }
    for (size_t at = 0; at < HL_COUNT(one_word_events); at++) {
        if (hl_span_is_ignoring_case(name, one_word_events[at]))
            return true;
    }
    uint64_t code;
    return hl_lower(name.text[0]) == 'r' && name.length > 2 &&
           hl_parse_unsigned(hl_span_between(name.text + 1, hl_span_end(name)), 16, &code);
}
