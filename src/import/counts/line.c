#include "import/counts/line.h"

#include "import/counts/json.h"
#include "import/counts/keyed.h"
#include "import/counts/separated.h"
#include "import/counts/text.h"

#define MAX_STARTS_TRIED 16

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

static bool ends_field(char character)
{
    return hl_is_space(character) || character == ',' || character == ';' || character == '|';
}

/* Rows start with a number, "<not counted>", a scope or JSON; our CSV with the name of a column. */
static bool could_start_row(struct hl_span text)
{
    if (hl_is_digit(text.text[0]) || strchr("<{[\"", text.text[0]))
        return true;
    struct hl_span word = {text.text, 0};
    while (word.length < text.length && !ends_field(text.text[word.length]))
        word.length++;
    return hl_scope_kind_of(word) != HL_SCOPE_NONE || hl_span_is(word, "summary") ||
           (hl_row_key_of(word) != HL_ROW_KEY_COUNT && hl_span_find(text, "value"));
}

/* Output that lacks a newline runs into the row, but a number or a time is never cut in two. */
static bool is_start(enum hl_text_start start, const char *at, const char *first)
{
    bool follows_digit = at - first > 1 && hl_is_digit(at[-2]) && hl_is_digit(*at);
    bool starts_word =
        hl_is_space(at[-1]) || at[-1] == '>' || at[-1] == ']' || (at[-1] == ':' && !follows_digit);
    if (start == HL_AT_LATER_WORD || starts_word)
        return start == HL_AT_LATER_WORD && starts_word;
    if (!hl_is_digit(*at)) /* JSON, or a CPU, socket or node */
        return *at == '{' || *at == 'C' || *at == 'S' || *at == 'N';
    return !hl_is_digit(at[-1]) && at[-1] != '-' && !(at[-1] == '.' && follows_digit);
}

/* Tries each later start in the line. What stands before the first that reads is the new prefix. */
static enum hl_line_verdict find_row(struct hl_counts_reader *reader, struct hl_span line,
                                     enum hl_text_start start)
{
    const struct hl_line_prefix known = reader->prefix;
    const char *first = hl_span_trim(line).text, *end = hl_span_end(line);
    enum hl_line_verdict verdict = HL_LINE_OTHER;
    unsigned tried = 0;
    reader->start = start;
    for (const char *at = first; at + 1 < end && verdict == HL_LINE_OTHER;) {
        /* A comment follows, or the second field of a row that could not be read as it is. */
        if (tried == MAX_STARTS_TRIED || (*at == '#' && at[1] == ' ') ||
            (start == HL_INSIDE_WORD && (*at == ',' || *at == ';')))
            break;
        at++;
        if (hl_is_space(*at) || !is_start(start, at, first) ||
            !could_start_row(hl_span_between(at, end)))
            continue;
        tried++;
        reader->prefix = hl_line_prefix_of(line, at);
        const char *blanks = at; /* they show whether a count is aligned */
        while (hl_is_space(blanks[-1]))
            blanks--;
        verdict = read_line(reader, hl_span_between(blanks, end));
    }
    if (verdict == HL_LINE_OTHER)
        reader->prefix = known;
    return verdict;
}

void hl_warn_of_lone_prefix(struct hl_counts_reader *reader)
{
    if (reader->has_lone_prefix)
        hl_warn(reader->gatherer->warnings,
                "%s has other output in front of some counts; they are right unless it ended in a "
                "digit",
                reader->lines->name);
    reader->has_lone_prefix = false;
}

enum hl_line_verdict hl_read_counts_line(struct hl_counts_reader *reader, struct hl_span line)
{
    struct hl_span rest = line;
    bool has_prefix = hl_drop_line_prefix(&reader->prefix, &rest);
    enum hl_line_verdict verdict = HL_LINE_OTHER;
    reader->start = HL_AT_LINE_START;
    if (!has_prefix || !reader->prefix_is_settled) {
        const struct hl_line_prefix known = reader->prefix;
        reader->prefix.shape[0] = '\0';
        verdict = read_line(reader, line);
        if (verdict != HL_LINE_OTHER) {
            hl_warn_of_lone_prefix(reader);
            reader->prefix_is_settled = false;
            return verdict;
        }
        reader->prefix = known;
    }
    if (has_prefix) {
        reader->start = reader->has_tentative_rows ? HL_AT_LATER_WORD : HL_AT_LINE_START;
        verdict = read_line(reader, rest);
    }
    if (verdict == HL_LINE_READ) {
        reader->prefix_is_settled = !reader->has_tentative_rows;
        reader->has_lone_prefix = false;
    }
    if (verdict != HL_LINE_OTHER)
        return verdict;

    uint64_t rows_before = reader->gatherer->row_total;
    verdict = find_row(reader, line, HL_AT_LATER_WORD);
    if (verdict == HL_LINE_OTHER)
        verdict = find_row(reader, line, HL_INSIDE_WORD);
    if (verdict == HL_LINE_READ) {
        hl_warn_of_lone_prefix(reader);
        /* A header, a footer or a document starts its line. */
        reader->prefix_is_settled =
            reader->gatherer->row_total != rows_before + 1 && !reader->has_tentative_rows;
        reader->has_lone_prefix = !reader->prefix_is_settled && !reader->has_tentative_rows;
    }
    return verdict;
}
