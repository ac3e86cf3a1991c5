#include "import/counts/json.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

#include "import/counts/clean.h"
#include "import/counts/json_repair.h"
#include "import/counts/keyed.h"

#define NEWEST_SCHEMA 1
#define LONGEST_PREFIX 256
#define MAX_NESTING 32
#define MAX_ROW_SIZE (1 << 20)

/* Offsets into the scanner's text, which moves as it grows. */
struct piece {
    size_t start;
    size_t length;
};

/* An object or an array that is still open. */
struct level {
    size_t text_start;
    struct piece key; /* empty in an array */
    struct piece values[HL_ROW_KEY_COUNT + 1];
    bool has_other_keys; /* than "name" and "value", which are all that a literal has */
};

struct scanner {
    struct hl_counts_reader *reader;
    struct hl_lines *lines; /* NULL when only one line is to be read */
    struct hl_span line;
    bool wants_rows;
    bool wants_facts;
    bool failed; /* the error is set */
    bool ended;
    struct level *levels;
    size_t depth;
    struct hl_buffer text;
};

static bool fail(struct scanner *scanner, const char *problem)
{
    const struct hl_lines *lines = scanner->lines ? scanner->lines : scanner->reader->lines;
    if (!scanner->failed)
        hl_error_set(scanner->reader->error, HL_ERROR_INPUT, HL_NO_POSITION,
                     "%s: line %" PRIu64 ": the JSON %s", lines->name, lines->number, problem);
    scanner->failed = true;
    return false;
}

static struct piece keep(struct scanner *scanner, const unsigned char *text, size_t length)
{
    struct piece piece = {scanner->text.size, length};
    hl_buffer_add(&scanner->text, text, length);
    return piece;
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

static int on_start(void *context)
{
    struct scanner *scanner = context;
    if (scanner->depth == MAX_NESTING)
        return fail(scanner, "is nested too deeply");
    scanner->levels[scanner->depth++] = (struct level){.text_start = scanner->text.size};
    return true;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct scanner *scanner = context;
    struct level *level = &scanner->levels[scanner->depth - 1];
    struct hl_span name = {(const char *)text, length};
    level->key = keep(scanner, text, length);
    level->has_other_keys |= !hl_span_is(name, "name") && !hl_span_is(name, "value");
    return scanner->text.size <= MAX_ROW_SIZE || fail(scanner, "has an object of over 1 MiB");
}

/* After the repair, numbers and null are strings too. */
static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct scanner *scanner = context;
    struct level *level = &scanner->levels[scanner->depth - 1];
    struct hl_span key = span_of(scanner, level->key), value = {(const char *)text, length};
    value.length = hl_span_is(value, "null") ? 0 : length;
    if (scanner->depth == 1 && scanner->lines && !note_fact(scanner, key, value))
        return false;
    if (key.length > 0 && (scanner->wants_rows || !level->has_other_keys)) {
        enum hl_row_key column = hl_row_key_of(key);
        level->values[column] = keep(scanner, text, value.length);
    }
    return true;
}

/* Stops the parser at the end of the document, since anything may follow. */
static int on_end(void *context)
{
    struct scanner *scanner = context;
    scanner->text.size = scanner->levels[--scanner->depth].text_start;
    scanner->ended = scanner->depth == 0;
    return !scanner->ended;
}

static int on_end_of_object(void *context)
{
    struct scanner *scanner = context;
    const struct level *level = &scanner->levels[scanner->depth - 1];
    struct hl_span values[HL_ROW_KEY_COUNT];
    for (size_t at = 0; at < HL_ROW_KEY_COUNT; at++)
        values[at] = span_of(scanner, level->values[at]);
    enum hl_literal literal;
    if (!level->has_other_keys && scanner->wants_facts &&
        hl_literal_find(values[HL_ROW_NAME], &literal))
        hl_parse_decimal(values[HL_ROW_VALUE],
                         &scanner->reader->gatherer->facts.context.literals[literal]);
    if (level->has_other_keys && scanner->wants_rows)
        scanner->failed = hl_read_keyed_row(scanner->reader, values, true) == HL_LINE_FAILED;
    return !scanner->failed && on_end(scanner);
}

static bool next_line(struct scanner *scanner, struct hl_buffer *clean)
{
    bool continues_line = scanner->lines && scanner->lines->unfinished;
    if (scanner->lines && !hl_lines_next(scanner->lines, &scanner->line, scanner->reader->error))
        scanner->failed = true;
    if (scanner->failed || !scanner->lines || !scanner->line.text)
        return fail(scanner, "ends too early");
    if (!continues_line && scanner->reader->prefix.shape[0]) {
        scanner->line = hl_clean_line(scanner->line, clean);
        hl_drop_line_prefix(&scanner->reader->prefix, &scanner->line);
    }
    return true;
}

/* The pass that fetches the facts need not parse a row that has its line to itself. */
static bool is_unwanted_row(const struct scanner *scanner)
{
    struct hl_span line = hl_span_trim(scanner->line);
    return !scanner->wants_rows && scanner->depth == 2 && line.length > 2 &&
           memrchr(line.text, '{', line.length) == line.text &&
           memchr(line.text, '}', line.length) == hl_span_end(line) - 2 &&
           hl_span_end(line)[-1] == ',' && hl_span_find(line, "\"kind\"");
}

static void parse(struct scanner *scanner, yajl_handle parser)
{
    struct hl_json_repair repair = {0};
    struct hl_buffer json = {0}, clean = {0};
    yajl_config(parser, yajl_dont_validate_strings, 1);
    do {
        if (!repair.in_string && is_unwanted_row(scanner))
            continue;
        json.size = 0;
        hl_repair_json(&repair, scanner->line, &json);
        scanner->text.failed |= json.failed || clean.failed;
        if (repair.token_size > MAX_ROW_SIZE)
            fail(scanner, "has an object of over 1 MiB");
        else if (yajl_parse(parser, (unsigned char *)json.data, json.size) == yajl_status_error)
            fail(scanner, "is malformed");
    } while (!scanner->ended && !scanner->failed && next_line(scanner, &clean));
    hl_buffer_free(&json);
    hl_buffer_free(&clean);
}

static bool scan(struct scanner scanner)
{
    static const yajl_callbacks callbacks = {
        .yajl_string = on_string,
        .yajl_start_map = on_start,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end_of_object,
        .yajl_start_array = on_start,
        .yajl_end_array = on_end,
    };
    struct level levels[MAX_NESTING];
    scanner.levels = levels;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &scanner);
    parse(&scanner, parser);
    yajl_free(parser);
    bool done = scanner.text.failed ? hl_fail_memory(scanner.reader->error) : scanner.ended;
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
        (struct scanner){.reader = reader, .lines = &ahead, .line = line, .wants_facts = true});
    hl_lines_close(&ahead);
    hl_gather_heading(reader->gatherer);
    return done && scan((struct scanner){
                       .reader = reader, .lines = reader->lines, .line = line, .wants_rows = true});
}

/* Logs hold other programs' JSON too, so behind a prefix one key is not enough. */
static bool has_our_keys(const struct hl_counts_reader *reader, struct hl_span text)
{
    if (reader->start == HL_AT_LINE_START && !reader->prefix.shape[0])
        return hl_span_find(text, "\"schema\"") || hl_span_find(text, "\"coverage\"");
    return hl_span_find(text, "\"coverage\"") && hl_span_find(text, "\"kind\"");
}

/* What follows a line that opens a document, provided that it has the same prefix. */
static struct hl_span text_ahead(const struct hl_counts_reader *reader)
{
    struct hl_span ahead = hl_lines_peek(reader->lines);
    if (!reader->prefix.shape[0])
        return ahead;
    struct hl_buffer clean = {0};
    struct hl_span start = {ahead.text, HL_MIN(ahead.length, LONGEST_PREFIX)};
    start = hl_clean_line(start, &clean);
    bool has_prefix = hl_drop_line_prefix(&reader->prefix, &start);
    hl_buffer_free(&clean);
    return has_prefix ? ahead : hl_span_of("");
}

static bool has_perf_keys(struct hl_span text)
{
    return hl_span_find(text, "\"counter-value\"") || hl_span_find(text, "\"metric-value\"");
}

/* Unlike "[10:00:01]". */
static bool starts_array_of_objects(struct hl_span line)
{
    struct hl_span rest = hl_span_trim(hl_span_between(line.text + 1, hl_span_end(line)));
    return line.text[0] == '[' && (rest.length == 0 || rest.text[0] == '{' || rest.text[0] == '[');
}

enum hl_line_verdict hl_read_json(struct hl_counts_reader *reader, struct hl_span line)
{
    line = hl_span_trim(line);
    if (line.length == 0 || (line.text[0] != '{' && !starts_array_of_objects(line)))
        return HL_LINE_OTHER;
    bool opens_document = line.length == 1 || hl_span_is(line, "{\"schema\": 1,");
    struct hl_span ahead = opens_document ? text_ahead(reader) : hl_span_of("");
    bool is_perfs = has_perf_keys(line), done;
    if (is_perfs && line.text[0] == '{') {
        done = scan((struct scanner){.reader = reader, .line = line, .wants_rows = true});
        /* A line that was cut short is reported as such by the caller. */
        if (!done && line.text[line.length - 1] != '}')
            return HL_LINE_OTHER;
    } else if (has_our_keys(reader, line)) {
        done = read_document(reader, line);
    } else if (is_perfs || (line.length == 1 && has_perf_keys(ahead))) {
        done = scan((struct scanner){
            .reader = reader, .lines = reader->lines, .line = line, .wants_rows = true});
    } else if (has_our_keys(reader, ahead)) {
        done = read_document(reader, line);
    } else {
        return HL_LINE_OTHER;
    }
    return done ? HL_LINE_READ : HL_LINE_FAILED;
}
