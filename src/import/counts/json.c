/*
 * Our JSON and that of perf stat -j. No library reads either: one is a single document of any size,
 * and the other stops being JSON in a locale with a decimal comma ("pcnt-running" : 100,00).
 */
#include <inttypes.h>
#include <math.h>

#include "import/counts/forms.h"

#define NEWEST_SCHEMA 1
#define MAX_NESTING 32
#define MAX_ROW_SIZE (1 << 20)
#define END (-1)

struct scanner {
    struct hl_counts_reader *reader;
    struct hl_lines *lines; /* NULL when only one line is to be read */
    struct hl_span rest;
    bool wants_rows;
    bool wants_facts;
    bool failed; /* the error is set */
    unsigned nesting;
    struct hl_buffer text;
};

/* Offsets into the scanner's text, which moves as it grows. */
struct piece {
    size_t start;
    size_t length;
};

static bool read_value(struct scanner *scanner, struct piece *value);

static bool fail(struct scanner *scanner, const char *problem)
{
    const struct hl_lines *lines = scanner->lines ? scanner->lines : scanner->reader->lines;
    if (!scanner->failed)
        hl_error_set(scanner->reader->error, HL_ERROR_INPUT, HL_NO_POSITION,
                     "%s: line %" PRIu64 ": the JSON %s", lines->name, lines->number, problem);
    scanner->failed = true;
    return false;
}

static int peek(struct scanner *scanner)
{
    while (scanner->rest.length == 0) {
        if (!scanner->lines || scanner->failed)
            return END;
        scanner->failed = !hl_lines_next(scanner->lines, &scanner->rest, scanner->reader->error);
        if (scanner->failed || !scanner->rest.text) {
            scanner->rest.length = 0;
            return END;
        }
    }
    return (unsigned char)scanner->rest.text[0];
}

static void skip(struct scanner *scanner, size_t count)
{
    scanner->rest.text += count;
    scanner->rest.length -= count;
}

static int peek_token(struct scanner *scanner)
{
    int next;
    while ((next = peek(scanner)) != END && hl_is_space((char)next))
        skip(scanner, 1);
    return next;
}

static bool unexpected(struct scanner *scanner)
{
    return fail(scanner, peek(scanner) == END ? "ends too early" : "is malformed");
}

static bool read_escape(struct scanner *scanner)
{
    int letter = peek(scanner);
    if (letter == END)
        return unexpected(scanner);
    skip(scanner, 1);
    if (letter != 'u') {
        hl_buffer_add_char(&scanner->text, (char)(strchr("bfnrt", letter) ? ' ' : letter));
        return true;
    }
    char digits[4];
    for (size_t at = 0; at < sizeof(digits); at++, skip(scanner, 1)) {
        if (peek(scanner) == END)
            return unexpected(scanner);
        digits[at] = scanner->rest.text[0];
    }
    uint64_t code;
    if (!hl_parse_unsigned((struct hl_span){digits, sizeof(digits)}, 16, &code))
        return unexpected(scanner);
    if (code >= 0x800)
        hl_buffer_add_char(&scanner->text, (char)(0xe0 | code >> 12));
    if (code >= 0x80)
        hl_buffer_add_char(&scanner->text,
                           (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3f) : 0xc0 | code >> 6));
    hl_buffer_add_char(&scanner->text, (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code));
    return true;
}

static bool read_string(struct scanner *scanner)
{
    skip(scanner, 1);
    while (peek(scanner) != END && scanner->text.size <= MAX_ROW_SIZE) {
        const char *text = scanner->rest.text;
        size_t length = 0;
        while (length < scanner->rest.length && text[length] != '"' && text[length] != '\\')
            length++;
        hl_buffer_add(&scanner->text, text, length);
        skip(scanner, length);
        if (scanner->rest.length == 0)
            continue;
        skip(scanner, 1);
        if (text[length] == '"')
            return true;
        if (!read_escape(scanner))
            return false;
    }
    return peek(scanner) == END ? unexpected(scanner)
                                : fail(scanner, "has an object of over 1 MiB");
}

/* A number, true, false or null. A comma between digits is a decimal comma. */
static bool read_word(struct scanner *scanner)
{
    size_t start = scanner->text.size;
    for (int next; (next = peek(scanner)) != END && scanner->text.size <= MAX_ROW_SIZE;
         skip(scanner, 1)) {
        char character = (char)next;
        bool is_mark = character == ',' && scanner->text.size > start && scanner->rest.length > 1 &&
                       hl_is_digit(scanner->rest.text[1]);
        if (!is_mark && !hl_is_digit(character) && !hl_is_letter(character) && character != '.' &&
            character != '-' && character != '+')
            break;
        hl_buffer_add_char(&scanner->text, character);
    }
    if (scanner->text.size == start)
        return unexpected(scanner);
    if (hl_span_is((struct hl_span){scanner->text.data + start, scanner->text.size - start},
                   "null"))
        scanner->text.size = start;
    return true;
}

static struct hl_span span_of(struct scanner *scanner, struct piece piece)
{
    if (piece.length == 0 || scanner->text.failed)
        return (struct hl_span){"", 0};
    return (struct hl_span){scanner->text.data + piece.start, piece.length};
}

static bool note_fact(struct scanner *scanner, struct hl_span key, struct hl_span value)
{
    struct hl_gatherer *gatherer = scanner->reader->gatherer;
    const char **text = hl_span_is(key, "model")   ? &gatherer->facts.model
                        : hl_span_is(key, "cpuid") ? &gatherer->facts.context.cpuid
                                                   : NULL;
    double *time = hl_span_is(key, "elapsed")  ? &gatherer->run.elapsed
                   : hl_span_is(key, "user")   ? &gatherer->run.user
                   : hl_span_is(key, "system") ? &gatherer->run.system
                                               : NULL;
    double schema;
    if (scanner->wants_facts && hl_span_is(key, "schema") &&
        (!hl_parse_decimal(value, &schema) || schema > NEWEST_SCHEMA))
        return fail(scanner, "has a schema that is newer than this program; update hwlens");
    if (scanner->wants_facts && text && value.length > 0 && !*text)
        *text = hl_arena_substring(&gatherer->lasting, value.text, value.length);
    if (scanner->wants_rows && time)
        hl_parse_decimal(value, time);
    return true;
}

static bool finish_object(struct scanner *scanner, const struct piece *pieces, bool is_literal)
{
    struct hl_span values[HL_ROW_KEY_COUNT];
    for (size_t at = 0; at < HL_ROW_KEY_COUNT; at++)
        values[at] = span_of(scanner, pieces[at]);
    enum hl_literal literal;
    if (is_literal && scanner->wants_facts && hl_literal_find(values[HL_ROW_NAME], &literal))
        hl_parse_decimal(values[HL_ROW_VALUE],
                         &scanner->reader->gatherer->facts.context.literals[literal]);
    if (is_literal || !scanner->wants_rows)
        return true;
    scanner->failed = hl_read_keyed_row(scanner->reader, values, true) == HL_LINE_FAILED;
    return !scanner->failed;
}

/* Commas are optional: some versions of perf leave one out, and others add one at the end. */
static bool has_more(struct scanner *scanner, int closing)
{
    while (peek_token(scanner) == ',')
        skip(scanner, 1);
    if (peek(scanner) != closing)
        return true;
    skip(scanner, 1);
    return false;
}

static bool read_object(struct scanner *scanner)
{
    struct piece pieces[HL_ROW_KEY_COUNT + 1] = {0};
    bool only_name_and_value = true;
    while (has_more(scanner, '}')) {
        struct piece key, value;
        if (peek(scanner) != '"' || !read_value(scanner, &key) || peek_token(scanner) != ':')
            return unexpected(scanner);
        skip(scanner, 1);
        if (!read_value(scanner, &value))
            return false;
        struct hl_span name = span_of(scanner, key);
        if (scanner->nesting == 1 && scanner->lines &&
            !note_fact(scanner, name, span_of(scanner, value)))
            return false;
        only_name_and_value =
            only_name_and_value && (hl_span_is(name, "name") || hl_span_is(name, "value"));
        if (only_name_and_value || scanner->wants_rows)
            pieces[hl_row_key_of(name)] = value;
    }
    return finish_object(scanner, pieces, only_name_and_value);
}

static bool read_array(struct scanner *scanner)
{
    size_t start = scanner->text.size;
    for (struct piece ignored; has_more(scanner, ']'); scanner->text.size = start) {
        if (!read_value(scanner, &ignored))
            return false;
    }
    return true;
}

/* An object or an array is dealt with on the way, and leaves an empty value. */
static bool read_value(struct scanner *scanner, struct piece *value)
{
    int next = peek_token(scanner);
    *value = (struct piece){scanner->text.size, 0};
    if (next != '{' && next != '[') {
        bool done = next == '"' ? read_string(scanner) : read_word(scanner);
        value->length = scanner->text.size - value->start;
        return done;
    }
    if (++scanner->nesting > MAX_NESTING)
        return fail(scanner, "is nested too deeply");
    skip(scanner, 1);
    bool done = next == '{' ? read_object(scanner) : read_array(scanner);
    scanner->nesting--;
    scanner->text.size = value->start;
    return done;
}

static bool scan(struct scanner scanner)
{
    struct piece ignored;
    bool done = read_value(&scanner, &ignored);
    if (scanner.text.failed)
        done = hl_fail_memory(scanner.reader->error);
    hl_buffer_free(&scanner.text);
    return done;
}

/* Our facts follow the rows that they are about, so a first pass goes ahead to fetch them. */
static bool read_document(struct hl_counts_reader *reader, struct hl_span line)
{
    struct hl_lines ahead;
    if (!hl_lines_fork(reader->lines, &ahead, reader->error))
        return false;
    bool done = scan(
        (struct scanner){.reader = reader, .lines = &ahead, .rest = line, .wants_facts = true});
    hl_lines_close(&ahead);
    hl_gather_heading(reader->gatherer);
    return done && scan((struct scanner){
                       .reader = reader, .lines = reader->lines, .rest = line, .wants_rows = true});
}

static bool has_our_keys(struct hl_span text)
{
    return hl_span_find(text, "\"schema\"") || hl_span_find(text, "\"coverage\"");
}

static bool has_perf_keys(struct hl_span text)
{
    return hl_span_find(text, "\"counter-value\"") || hl_span_find(text, "\"metric-value\"");
}

enum hl_line_verdict hl_read_json(struct hl_counts_reader *reader, struct hl_span line)
{
    line = hl_span_trim(line);
    if (line.length == 0 || (line.text[0] != '{' && line.text[0] != '['))
        return HL_LINE_OTHER;
    struct hl_span ahead = hl_lines_peek(reader->lines);
    bool is_perfs = has_perf_keys(line), done;
    if (is_perfs && line.text[0] == '{') {
        done = scan((struct scanner){.reader = reader, .rest = line, .wants_rows = true});
        /* A line that was cut short is reported as such by the caller. */
        if (!done && line.text[line.length - 1] != '}')
            return HL_LINE_OTHER;
    } else if (has_our_keys(line)) {
        done = read_document(reader, line);
    } else if (is_perfs || (line.length == 1 && has_perf_keys(ahead))) {
        done = scan((struct scanner){
            .reader = reader, .lines = reader->lines, .rest = line, .wants_rows = true});
    } else if (line.length == 1 && has_our_keys(ahead)) {
        done = read_document(reader, line);
    } else {
        return HL_LINE_OTHER;
    }
    return done ? HL_LINE_READ : HL_LINE_FAILED;
}
