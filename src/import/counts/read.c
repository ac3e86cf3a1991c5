#include "import/counts/read.h"

#include <inttypes.h>

#include "import/counts/forms.h"

#define ESCAPE '\033'
#define MAX_SKIPPED_LINES_NAMED 5

/* What locales put between thousands, and web pages between columns. */
static const struct {
    const char *bytes;
    char plain;
} look_alikes[] = {
    {"\xc2\xa0", ' '},     {"\xe2\x80\xaf", ' '},  {"\xe2\x80\x89", ' '}, {"\xe2\x80\x88", ' '},
    {"\xe2\x80\x87", ' '}, {"\xe2\x80\x99", '\''}, {"\xd9\xac", '\''},    {"\xd9\xab", '.'},
    {"\xef\xbb\xbf", 0},   {"\xe2\x80\x8b", 0},    {"\xa0", ' '},
};

static bool is_plain(struct hl_span line)
{
    unsigned odd = 0;
    for (size_t at = 0; at < line.length; at++) {
        unsigned char byte = (unsigned char)line.text[at];
        odd |= (unsigned)(byte >= 0x80) | (unsigned)(byte < ' ' && byte != '\t');
    }
    return !odd;
}

/* Copies or replaces the first character or colour sequence of `rest`, and returns its size. */
static size_t clean_character(struct hl_span rest, struct hl_buffer *clean)
{
    size_t size = 1;
    if (rest.text[0] == ESCAPE && rest.length > 1 && rest.text[1] == '[') {
        while (size < rest.length && !hl_is_letter(rest.text[size]))
            size++;
        return HL_MIN(size + 1, rest.length);
    }
    for (size_t at = 0; (unsigned char)rest.text[0] >= 0x80 && at < HL_COUNT(look_alikes); at++) {
        size = strlen(look_alikes[at].bytes);
        if (size <= rest.length && memcmp(rest.text, look_alikes[at].bytes, size) == 0) {
            hl_buffer_add(clean, &look_alikes[at].plain, look_alikes[at].plain ? 1 : 0);
            return size;
        }
    }
    uint32_t code_point;
    size = HL_MAX(hl_utf8_decode(rest.text, rest.length, &code_point), 1);
    hl_buffer_add(clean, rest.text, rest.text[0] ? size : 0);
    return size;
}

/* As CI services start each line of a log: 2025-01-31T12:00:00.0000000Z */
static struct hl_span without_log_time(struct hl_span line)
{
    enum { DATE = 10, LONGEST = 36 };
    if (line.length <= DATE || line.text[DATE] != 'T' || line.text[4] != '-' ||
        !hl_is_digit(line.text[0]))
        return line;
    const char *end = memchr(line.text, 'Z', HL_MIN(line.length, LONGEST));
    return end ? hl_span_between(end + 1, hl_span_end(line)) : line;
}

static struct hl_span clean_line(struct hl_span line, struct hl_buffer *clean)
{
    if (!is_plain(line)) {
        clean->size = 0;
        for (const char *at = line.text; at < hl_span_end(line);)
            at += clean_character(hl_span_between(at, hl_span_end(line)), clean);
        line = (struct hl_span){hl_buffer_string(clean), clean->size};
    }
    line = without_log_time(line);
    /* Quoted in a mail. */
    while (line.length > 0 && line.text[0] == '>')
        line = hl_span_between(line.text + (line.length > 2 && line.text[2] == '>' ? 2 : 1),
                               hl_span_end(line));
    return line;
}

static enum hl_line_verdict read_line(struct hl_counts_reader *reader, struct hl_span line)
{
    enum hl_line_verdict verdict = hl_read_json(reader, line);
    if (verdict == HL_LINE_OTHER && reader->column_count > 0)
        return hl_read_table_line(reader, line);
    bool was_separated = reader->separator[0] != '\0';
    if (verdict == HL_LINE_OTHER && was_separated)
        verdict = hl_read_separated_line(reader, line);
    /* Between blank separators, a line that holds only a metric would pass for a count in text. */
    if (verdict == HL_LINE_OTHER && reader->separator[0] != '\t' && reader->separator[0] != ' ')
        verdict = hl_read_text_line(reader, line);
    /* Once a series of intervals is under way, no other form will turn up. */
    if (verdict != HL_LINE_OTHER || reader->gatherer->interval_count > 3)
        return verdict;
    if (!was_separated)
        verdict = hl_read_separated_line(reader, line);
    return verdict == HL_LINE_OTHER ? hl_read_table_line(reader, line) : verdict;
}

/* The end of an interval, which has nine decimals. */
static bool starts_with_time(struct hl_span text)
{
    const char *point = memchr(text.text, '.', HL_MIN(text.length, 12));
    return point && hl_span_end(text) - point > 10 &&
           hl_is_all_digits(hl_span_between(text.text, point)) &&
           hl_is_all_digits((struct hl_span){point + 1, 9}) && !hl_is_digit(point[10]);
}

/* Output of the counted program that lacks a newline ends up in front of a row. */
static enum hl_line_verdict read_after_output(struct hl_counts_reader *reader, struct hl_span line)
{
    enum { MOST_STARTS = 8 };
    const char *end = hl_span_end(line), *object = hl_span_find(line, "{\"");
    if (object)
        return object > line.text && hl_span_find(line, "\"counter-value\"")
                   ? hl_read_json(reader, hl_span_between(object, end))
                   : HL_LINE_OTHER;
    bool has_fields =
        hl_span_find(line, ",,") || hl_span_find(line, ";;") || hl_span_find(line, ",msec,");
    const char *first = hl_span_trim(line).text;
    enum hl_line_verdict verdict = HL_LINE_OTHER;
    unsigned starts = 0;
    for (const char *at = first + (first < end);
         at < end && verdict == HL_LINE_OTHER && starts < MOST_STARTS; at++) {
        struct hl_span rest = hl_span_between(at, end);
        /* From its first separator on, this is a row that could not be read as it is. */
        if (*at == ',' || *at == ';')
            break;
        if (!hl_is_digit(*at) || hl_is_digit(at[-1]) ||
            (at[-1] == '.' && at - 1 > first && hl_is_digit(at[-2])))
            continue;
        starts++;
        if (starts_with_time(rest))
            verdict = read_line(reader, rest);
        else if (has_fields && at[-1] != '-' && !hl_is_digit(*first))
            verdict = hl_read_separated_line(reader, rest);
    }
    if (verdict == HL_LINE_READ)
        hl_warn(reader->gatherer->warnings,
                "%s has other output in front of some counts; they are right unless it ended in a "
                "digit",
                reader->lines->name);
    return verdict;
}

/* In perf's separated form, an event is followed by its running time and coverage. */
static bool has_event_and_times(const struct hl_counts_reader *reader, struct hl_span line)
{
    struct hl_fields fields;
    hl_split_fields(line, reader->separator[0] ? reader->separator : ",", &fields);
    for (size_t at = 2; at + 2 < fields.count; at++) {
        double coverage;
        if (hl_looks_like_event(fields.items[at]) && hl_is_all_digits(fields.items[at + 1]) &&
            hl_parse_decimal(fields.items[at + 2], &coverage))
            return true;
    }
    return false;
}

/* Whether a line that could not be read starts with a number and goes on to name an event. */
static bool looks_like_a_count(const struct hl_counts_reader *reader, struct hl_span line)
{
    line = hl_span_trim(line);
    if (line.length > 0 && line.text[0] == '{')
        return hl_span_find(line, "\"counter-value\"") != NULL;
    if (has_event_and_times(reader, line))
        return true;
    if (line.length == 0 || (!hl_is_digit(line.text[0]) && line.text[0] != '-') ||
        reader->after_footer || (reader->gatherer->row_total == 0 && !reader->has_heading))
        return false;
    struct hl_fields fields;
    hl_split_fields(line, reader->separator[0] ? reader->separator : " ", &fields);
    size_t words = 0;
    for (size_t at = 0; at < fields.count; at++) {
        struct hl_span field = fields.items[at];
        if (field.length > 0 && strchr("#=", field.text[0]))
            return false;
        /* The label of a metric comes after the place where an event would be. */
        if (reader->separator[0] && at + 1 == fields.count && at > 4)
            return false;
        if (hl_looks_like_event(field))
            return true;
        if (field.length > 0 && hl_is_letter(field.text[0]) && ++words > 2)
            return false;
    }
    return false;
}

bool hl_counts_read_lines(struct hl_lines *lines, struct hl_gatherer *gatherer,
                          struct hl_error *error)
{
    struct hl_counts_reader reader = {.lines = lines, .gatherer = gatherer, .error = error};
    struct hl_buffer clean = {0};
    struct hl_span line;
    uint64_t skipped = 0;
    bool done;
    while ((done = hl_lines_next(lines, &line, error)) && line.text) {
        line = clean_line(line, &clean);
        enum hl_line_verdict verdict = read_line(&reader, line);
        if (verdict == HL_LINE_OTHER)
            verdict = read_after_output(&reader, line);
        done = verdict != HL_LINE_FAILED && (!clean.failed || hl_fail_memory(error));
        if (!done)
            break;
        if (verdict == HL_LINE_OTHER && looks_like_a_count(&reader, line) &&
            ++skipped <= MAX_SKIPPED_LINES_NAMED) {
            line = hl_span_trim(line);
            hl_warn(gatherer->warnings,
                    "%s: line %" PRIu64
                    " looks like a count but cannot be read, and is left out: %.*s",
                    lines->name, lines->number, (int)HL_MIN(line.length, 120), line.text);
        }
    }
    if (skipped > MAX_SKIPPED_LINES_NAMED)
        hl_warn(gatherer->warnings, "%s: %" PRIu64 " such lines in all", lines->name, skipped);
    hl_buffer_free(&clean);
    return done;
}
