#include "import/counts/separated.h"

#include <math.h>

static const char *const usual_separators[] = {";", "\t", "|", ","};

struct line {
    struct hl_fields fields;
    size_t next;
    const char *separator;
    bool splits_decimals;
    struct hl_counts_row row;
    struct hl_span count;
    char decimal_mark;
    struct hl_buffer *joined;
};

static struct hl_span peek(const struct line *line, size_t ahead)
{
    return line->next + ahead < line->fields.count ? line->fields.items[line->next + ahead]
                                                   : (struct hl_span){"", 0};
}

/* Takes `count` fields as one, without the quotes that a spreadsheet may have put around each. */
static struct hl_span take(struct line *line, size_t count)
{
    struct hl_span first = peek(line, 0);
    /* These are in no name or number, so they replaced a comma when the file was saved again. */
    const char *joint = strchr(";\t|", line->separator[0]) ? "," : line->separator;
    size_t start = line->joined->size;
    for (size_t at = 0; count > 1 && at < count; at++) {
        hl_buffer_add_text(line->joined, at > 0 ? joint : "");
        hl_buffer_add(line->joined, peek(line, at).text, peek(line, at).length);
    }
    line->next += count;
    return count > 1 ? (struct hl_span){line->joined->data + start, line->joined->size - start}
                     : first;
}

static bool starts_with_digit(struct hl_span field)
{
    return field.length > 0 && hl_is_digit(field.text[0]);
}

static bool is_count(struct hl_span field)
{
    return starts_with_digit(field) || (field.length > 0 && field.text[0] == '<');
}

static bool is_percentage(struct hl_span field)
{
    return starts_with_digit(field) && field.text[field.length - 1] == '%';
}

/* Whether the next two fields are one number with a decimal comma. perf prints 2 or 6 decimals. */
static bool is_split_number(const struct line *line)
{
    struct hl_span whole = peek(line, 0), fraction = peek(line, 1);
    fraction.length -= is_percentage(fraction);
    return line->splits_decimals && hl_is_all_digits(whole) && hl_is_all_digits(fraction) &&
           (fraction.length == 2 || fraction.length == 6) &&
           (fraction.text == hl_span_end(whole) + 1 ||
            hl_span_is(hl_span_between(hl_span_end(whole), fraction.text), "\",\""));
}

static struct hl_span take_number(struct line *line)
{
    return take(line, is_split_number(line) ? 2 : 1);
}

static void take_place(struct line *line)
{
    struct hl_counts_row *row = &line->row;
    bool has_time = (is_count(peek(line, 1)) || hl_scope_kind_of(peek(line, 1)) != HL_SCOPE_NONE) &&
                    !is_split_number(line) && hl_parse_decimal(peek(line, 0), &row->time);
    if (has_time || hl_span_is_ignoring_case(peek(line, 0), "summary"))
        line->next++;

    enum hl_scope_kind kind = hl_scope_kind_of(peek(line, 0));
    if (kind == HL_SCOPE_NONE)
        return;
    row->scope = take(line, 1);
    uint64_t cpus = kind == HL_SCOPE_CPU;
    if (kind == HL_SCOPE_SET && is_count(peek(line, 1)) &&
        hl_parse_unsigned(peek(line, 0), 10, &cpus))
        line->next++;
    row->reading.cpus = (uint32_t)cpus;
}

static bool has_unclosed_terms(struct hl_span name)
{
    bool open = false;
    for (size_t at = 0; at < name.length; at++)
        open ^= name.text[at] == '/';
    return open;
}

static void take_event(struct line *line)
{
    size_t count = 1;
    bool in_names = strchr(":- ", line->separator[0]) && !line->separator[1];
    for (; line->next + count < line->fields.count; count++) {
        struct hl_span next = peek(line, count);
        if (!has_unclosed_terms(
                hl_span_between(peek(line, 0).text, hl_span_end(peek(line, count - 1)))) &&
            !(in_names && next.length > 0 && !starts_with_digit(next)))
            break;
    }
    line->row.name = take(line, count);
    if (!starts_with_digit(peek(line, 0)) && starts_with_digit(peek(line, 1)))
        line->row.cgroup = take(line, 1);
}

static void take_spread(struct line *line)
{
    if (!is_percentage(peek(line, is_split_number(line) ? 1 : 0)))
        return;
    struct hl_span spread = take_number(line);
    spread.length--;
    line->row.reading.has_spread = hl_parse_decimal(spread, &line->row.reading.spread);
}

static bool take_times(struct line *line)
{
    struct hl_reading *reading = &line->row.reading, running = {0};
    take_spread(line);
    /* The oldest versions end here. */
    if (peek(line, 0).length == 0 && peek(line, 1).length == 0)
        return hl_looks_like_event(line->row.name) && !hl_span_find(line->row.name, ": ") &&
               line->separator[0] != ' ';

    struct hl_number_style style = {0};
    if (hl_parse_count(take(line, 1), true, &style, &running) == HL_NUMBER_BAD)
        return false;
    struct hl_span coverage = take_number(line);
    coverage.length -= is_percentage(coverage);
    double percent;
    if (!hl_parse_decimal(coverage, &percent) || percent < 0)
        return false;
    if (!hl_is_all_digits(coverage))
        line->decimal_mark = memchr(coverage.text, ',', coverage.length) ? ',' : '.';
    reading->coverage = hl_share_of_percent(percent);
    reading->running = running.value;
    take_spread(line);
    return true;
}

/* Prose has numbers and names too, but neither a coverage with decimals nor an empty unit. */
static bool is_credible_within_line(const struct line *line)
{
    if (line->decimal_mark && line->separator[0] != ' ')
        return true;
    return hl_looks_like_event(line->row.name) &&
           (line->row.unit.length == 0 || hl_span_is(line->row.unit, "msec"));
}

static void note_printed(struct hl_counts_reader *reader, const struct line *line)
{
    size_t count = line->fields.count;
    if (count >= 2 && reader->gatherer->snapshot_total == 0 &&
        !(line->splits_decimals && hl_is_all_digits(line->fields.items[count - 2])))
        hl_accept_printed(reader, line->fields.items[count - 2], line->fields.items[count - 1]);
}

static enum hl_line_verdict read_with(struct hl_counts_reader *reader, struct hl_span text,
                                      const char *separator)
{
    if (!memchr(text.text, separator[0], text.length))
        return HL_LINE_OTHER;
    struct line line;
    hl_split_fields(text, separator, &line.fields);
    if (line.fields.count < 3)
        return HL_LINE_OTHER;
    /* With room for all, what has been joined never moves. */
    line.joined = &reader->joined;
    line.joined->size = 0;
    if (!hl_buffer_reserve(line.joined, text.length + HL_MAX_FIELDS * HL_MAX_SEPARATOR_LENGTH)) {
        hl_error_set_memory(reader->error);
        return HL_LINE_FAILED;
    }
    line.next = 0;
    line.separator = separator;
    line.splits_decimals = strcmp(separator, ",") == 0;
    line.row = (struct hl_counts_row){.time = NAN, .reading.coverage = 1};
    line.decimal_mark = 0;
    /* A spreadsheet may have put empty columns in front. */
    while (line.next + 1 < line.fields.count && peek(&line, 0).length == 0)
        line.next++;
    take_place(&line);
    line.count = take_number(&line);
    line.row.unit = take(&line, 1);
    take_event(&line);

    enum hl_line_verdict verdict = HL_LINE_OTHER;
    if (is_count(line.count) && !starts_with_digit(line.row.unit) && line.row.name.length > 0 &&
        hl_is_letter(line.row.name.text[0]) && take_times(&line) &&
        (reader->start == HL_AT_LINE_START || is_credible_within_line(&line))) {
        if (line.decimal_mark)
            reader->style.decimal_mark = line.decimal_mark;
        verdict = hl_accept_row(reader, &line.row, line.count, line.row.unit.length == 0);
    }
    if (verdict == HL_LINE_READ && separator != reader->separator)
        memcpy(reader->separator, separator, strlen(separator) + 1);
    if (separator == reader->separator || verdict == HL_LINE_READ)
        note_printed(reader, &line);
    return verdict;
}

/* What stands between the first field and the next; twice over if the unit is empty. */
static struct hl_span first_gap(struct hl_span line)
{
    const char *at = line.text, *end = hl_span_end(line);
    const char *closing = *at == '<' ? memchr(at, '>', line.length) : NULL;
    bool is_number = hl_is_digit(*at);
    if (closing)
        at = closing + 1;
    while (!closing && at < end &&
           (hl_is_digit(*at) || (!is_number && hl_is_letter(*at)) ||
            (strchr(".,-_/", *at) && at + 1 < end &&
             (hl_is_digit(at[1]) || (!is_number && hl_is_letter(at[1]))))))
        at++;
    return (struct hl_span){at, HL_MIN((size_t)(end - at), HL_MAX_SEPARATOR_LENGTH)};
}

enum hl_line_verdict hl_read_separated_line(struct hl_counts_reader *reader, struct hl_span line)
{
    enum hl_line_verdict verdict = HL_LINE_OTHER;
    if (reader->separator[0])
        verdict = read_with(reader, line, reader->separator);
    /* Well into a series of intervals, the separator is settled. */
    if (verdict != HL_LINE_OTHER || (reader->separator[0] && reader->gatherer->interval_count > 3))
        return verdict;

    for (size_t at = 0; verdict == HL_LINE_OTHER && at < HL_COUNT(usual_separators); at++)
        verdict = read_with(reader, line, usual_separators[at]);
    line = hl_span_trim(line);
    struct hl_span gap = line.length > 0 ? first_gap(line) : line;
    for (size_t length = 1; verdict == HL_LINE_OTHER && length <= gap.length; length++) {
        char separator[HL_MAX_SEPARATOR_LENGTH + 1] = {0};
        memcpy(separator, gap.text, length);
        if (strcspn(separator, "0123456789") == length && !strchr("._/?", separator[0]))
            verdict = read_with(reader, line, separator);
    }
    return verdict;
}
