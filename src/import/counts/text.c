#include "import/counts/text.h"

#include <math.h>

/* perf aligns the end of a count at this column or further right. */
#define COUNT_COLUMN 15
#define DIGITS_OF_NANOSECONDS 9
#define OLD_COVERAGE "scaled from "

static const char *const known_units[] = {"msec", "ns", "Joules", "MiB", "Bytes", "mWatts", "C"};

struct words {
    struct hl_span items[HL_MAX_FIELDS];
    size_t count;
    size_t next;
};

static void split_words(struct hl_span text, struct words *words)
{
    const char *at = text.text, *end = hl_span_end(text);
    words->count = words->next = 0;
    while (words->count < HL_MAX_FIELDS) {
        while (at < end && hl_is_space(*at))
            at++;
        if (at == end)
            break;
        const char *start = at;
        while (at < end && !hl_is_space(*at))
            at++;
        words->items[words->count++] = hl_span_between(start, at);
    }
}

/* Empty past the last. */
static struct hl_span peek(const struct words *words, size_t ahead)
{
    return words->next + ahead < words->count ? words->items[words->next + ahead]
                                              : (struct hl_span){"", 0};
}

static bool starts_count(struct hl_span word)
{
    return word.length > 0 && (hl_is_digit(word.text[0]) || hl_span_is_ignoring_case(word, "<not"));
}

/* Takes the remarks in brackets off the end. Returns whether there were any. */
static bool take_percentages(struct hl_span *line, struct hl_reading *reading)
{
    for (bool found = false;; found = true) {
        while (line->length > 0 && hl_is_space(line->text[line->length - 1]))
            line->length--;
        const char *last = line->length > 0 ? hl_span_end(*line) - 1 : "";
        const char *opening = *last == ')' || *last == ']'
                                  ? memrchr(line->text, *last == ')' ? '(' : '[', line->length)
                                  : NULL;
        const char *sign = opening ? memchr(opening, '%', (size_t)(last - opening)) : NULL;
        if (!sign)
            return found;
        struct hl_span number = hl_span_trim(hl_span_between(opening + 1, sign));
        bool is_spread = number.length > 2 && memcmp(number.text, "+-", 2) == 0;
        if (is_spread)
            number = hl_span_trim(hl_span_between(number.text + 2, sign));
        if (hl_span_find(number, OLD_COVERAGE) == number.text)
            number = hl_span_between(number.text + strlen(OLD_COVERAGE), sign);
        double percent;
        if (!hl_parse_decimal(number, &percent) || percent < 0)
            return found;
        if (is_spread) {
            reading->spread = percent;
            reading->has_spread = true;
        } else {
            reading->coverage = hl_share_of_percent(percent);
        }
        line->length = (size_t)(opening - line->text);
    }
}

static bool take_comment(struct hl_span *line, struct hl_span *comment)
{
    const char *mark = memchr(line->text, '#', line->length);
    /* A thread's name may hold the sign too, and a log's "#12". */
    while (mark &&
           (mark > line->text ? !hl_is_space(mark[-1]) : line->length > 1 && hl_is_digit(mark[1])))
        mark = memchr(mark + 1, '#', (size_t)(hl_span_end(*line) - mark - 1));
    if (!mark)
        return false;
    *comment = hl_span_trim(hl_span_between(mark + 1, hl_span_end(*line)));
    line->length = (size_t)(mark - line->text);
    return true;
}

static void take_time(struct words *words, struct hl_counts_row *row)
{
    struct hl_span word = peek(words, 0);
    size_t mark = word.length - DIGITS_OF_NANOSECONDS - 1;
    if (hl_span_is_ignoring_case(word, "summary") ||
        (word.length > DIGITS_OF_NANOSECONDS + 1 && strchr(".,", word.text[mark]) &&
         hl_is_all_digits(hl_span_between(word.text + mark + 1, hl_span_end(word))) &&
         hl_parse_decimal(word, &row->time)))
        words->next++;
    uint64_t run;
    if (hl_span_is(peek(words, 0), "run") && hl_parse_unsigned(peek(words, 1), 10, &run) &&
        run <= UINT32_MAX) {
        row->run = (unsigned)run;
        words->next += 2;
    }
}

static void take_scope(struct words *words, struct hl_counts_row *row)
{
    /* The name of a thread has at most 15 characters, among which may be spaces. */
    struct hl_span first = peek(words, 0);
    for (size_t last = 0; last < 8 && words->next + last < words->count; last++) {
        struct hl_span label = hl_span_between(first.text, hl_span_end(peek(words, last)));
        if (last > 0 && (hl_is_digit(first.text[0]) || first.text[0] == '<'))
            return;
        enum hl_scope_kind kind = hl_scope_kind_of(label);
        if (kind == HL_SCOPE_NONE || !starts_count(peek(words, last + 1)))
            continue;
        /* A region's name may have a number in it, but its count stands well apart. */
        if (hl_scope_has_region(label) && peek(words, last + 1).text == hl_span_end(label) + 1)
            continue;
        row->scope = label;
        words->next += last + 1;
        uint64_t cpus = kind == HL_SCOPE_CPU;
        if (kind == HL_SCOPE_SET && starts_count(peek(words, 1)) &&
            hl_parse_unsigned(peek(words, 0), 10, &cpus))
            words->next++;
        row->reading.cpus = (uint32_t)cpus;
        return;
    }
}

/* A single space may separate thousands. */
static struct hl_span take_count(struct words *words)
{
    struct hl_span count = words->items[words->next++];
    while (words->next < words->count) {
        struct hl_span next = peek(words, 0);
        bool continues = count.text[0] == '<'
                             ? count.length == strlen("<not")
                             : hl_is_digit(next.text[0]) && next.text == hl_span_end(count) + 1;
        if (!continues)
            break;
        count = hl_span_between(count.text, hl_span_end(next));
        words->next++;
    }
    return count;
}

static bool is_known_unit(struct hl_span word)
{
    for (size_t at = 0; at < HL_COUNT(known_units); at++) {
        if (hl_span_is_ignoring_case(word, known_units[at]))
            return true;
    }
    return false;
}

static bool take_event(struct words *words, struct hl_counts_row *row)
{
    struct hl_span first = peek(words, 0), second = peek(words, 1);
    if (second.length > 0 && !starts_count(first) &&
        (is_known_unit(first) || (!hl_looks_like_event(first) && hl_looks_like_event(second))))
        row->unit = words->items[words->next++];
    row->name = peek(words, 0);
    words->next++;

    struct hl_span next = peek(words, 0);
    if (hl_span_is_ignoring_case(next, "(msec)")) {
        row->unit = hl_span_of("msec");
        words->next++;
    } else if (next.length > 2 && next.text[0] == '[' && next.text[next.length - 1] == ']') {
        row->pmu = (struct hl_span){next.text + 1, next.length - 2};
        words->next++;
    }
    if (words->next + 1 == words->count && !row->may_be_output && hl_looks_like_event(row->name))
        row->cgroup = words->items[words->next++];
    /* Outside the terms of an event, commas belong to another form. */
    if (hl_span_find(row->name, ",") && !hl_span_find(row->name, "/"))
        return false;
    /* In our own text, '=' marks a metric. */
    return words->next == words->count && row->name.length > 0 && hl_is_letter(row->name.text[0]) &&
           !hl_span_is(row->unit, "=");
}

/* "1.0008 seconds time elapsed", "0.0011 +- 0.0001 seconds time elapsed", "0.5 seconds user" */
static enum hl_line_verdict read_footer(struct hl_counts_reader *reader, const struct words *words,
                                        size_t unit)
{
    double seconds;
    struct hl_span kind = peek(words, unit + 1);
    if (!hl_parse_decimal(peek(words, 0), &seconds) || seconds < 0 ||
        (reader->start != HL_AT_LINE_START && reader->gatherer->row_total == 0))
        return HL_LINE_OTHER;
    if (hl_span_is_ignoring_case(kind, "time") &&
        hl_span_is_ignoring_case(peek(words, unit + 2), "elapsed")) {
        hl_gather_footer(reader->gatherer, seconds);
        reader->after_footer = true;
        reader->has_tentative_rows = false;
    } else if (hl_span_is_ignoring_case(kind, "user")) {
        reader->gatherer->run.user = seconds;
    } else if (hl_span_is_ignoring_case(kind, "sys")) {
        reader->gatherer->run.system = seconds;
    } else {
        return HL_LINE_OTHER;
    }
    return HL_LINE_READ;
}

/* "'./a.out 10' (5 runs):", and not "process id '42':" */
static void note_command(struct hl_gatherer *gatherer, struct hl_span text)
{
    text = hl_span_trim(text);
    const char *last = memrchr(text.text, '\'', text.length);
    if (last && last > text.text && text.text[0] == '\'')
        gatherer->facts.command =
            hl_arena_substring(&gatherer->lasting, text.text + 1, (size_t)(last - text.text - 1));
}

/* "Performance counter stats for 'system wide':" */
static bool read_heading(struct hl_counts_reader *reader, struct hl_span line,
                         const struct words *words)
{
    size_t at = 0;
    while (at + 2 < words->count && !(hl_span_is_ignoring_case(words->items[at], "counter") &&
                                      hl_span_is_ignoring_case(words->items[at + 1], "stats") &&
                                      hl_span_is_ignoring_case(words->items[at + 2], "for")))
        at++;
    if (at + 2 >= words->count)
        return false;
    if (hl_is_in_run(reader) && at > 1 && !reader->gatherer->has_intervals)
        hl_warn(reader->gatherer->warnings,
                "%s: a run starts before the last has ended; if the log interleaves several "
                "processes, their counts are mixed, so give the lines of one",
                reader->lines->name);
    hl_gather_heading(reader->gatherer);
    reader->has_heading = true;
    reader->after_footer = reader->has_unprefixed_rows = reader->has_tentative_rows = false;
    reader->style = (struct hl_number_style){0};
    if (reader->gatherer->row_total == 0) {
        bool everywhere =
            hl_span_find(line, "'system wide'") || hl_span_find(line, "'SYSTEM WIDE'");
        double *literals = reader->gatherer->facts.context.literals;
        /* With -a and a command, perf names the command in older versions. */
        if (everywhere || hl_span_find(line, "'CPU(s) "))
            literals[HL_LITERAL_TARGET_CPU] = 1;
        if (everywhere)
            literals[HL_LITERAL_CORE_WIDE] = 1;
        if (literals[HL_LITERAL_TARGET_CPU] != 1)
            note_command(reader->gatherer,
                         hl_span_between(hl_span_end(words->items[at + 2]), hl_span_end(line)));
    }
    return true;
}

/* Programs print "Total: 1234 bytes" too, so a row that starts within a line needs more proof. */
static bool is_credible_within_line(const struct hl_counts_reader *reader,
                                    const struct hl_counts_row *row, bool has_remarks)
{
    if (reader->start == HL_INSIDE_WORD || reader->has_unprefixed_rows)
        return false;
    if (hl_is_in_run(reader))
        return !row->may_be_output || (!reader->prefix_is_settled && !row->hidden);
    return !row->hidden && (has_remarks || hl_looks_like_event(row->name));
}

static enum hl_line_verdict read_count(struct hl_counts_reader *reader, struct words *words,
                                       struct hl_counts_row *row, const char *line_start)
{
    bool has_remarks = !row->may_be_output;
    take_time(words, row);
    take_scope(words, row);
    if (!starts_count(peek(words, 0)))
        return HL_LINE_OTHER;
    struct hl_span count = take_count(words);
    row->may_be_output &=
        hl_span_end(count) - line_start < COUNT_COLUMN && isnan(row->time) && count.text[0] != '<';
    if (!take_event(words, row))
        return HL_LINE_OTHER;
    row->hidden = row->may_be_output && (!hl_looks_like_event(row->name) ||
                                         (row->unit.length > 0 && !is_known_unit(row->unit)));
    if (reader->start != HL_AT_LINE_START && isnan(row->time)) {
        if (!is_credible_within_line(reader, row, has_remarks))
            return HL_LINE_OTHER;
        row->may_be_output |= !hl_is_in_run(reader);
    }
    bool amid_other_rows = reader->gatherer->has_intervals || reader->separator[0];
    if (row->may_be_output &&
        (amid_other_rows || (reader->after_footer && (reader->has_heading || row->hidden))))
        return HL_LINE_OTHER;
    return hl_accept_row(reader, row, count, row->unit.length == 0);
}

enum hl_line_verdict hl_read_text_line(struct hl_counts_reader *reader, struct hl_span line)
{
    struct hl_counts_row row = {.time = NAN, .reading.coverage = 1};
    struct hl_span comment = {0};
    row.may_be_output = !take_percentages(&line, &row.reading);
    row.may_be_output &= !take_comment(&line, &comment);

    struct words words;
    split_words(line, &words);
    size_t unit = hl_span_is(peek(&words, 1), "+-") ? 3 : 1;
    if (hl_span_is_ignoring_case(peek(&words, unit), "seconds"))
        return read_footer(reader, &words, unit);
    enum hl_line_verdict verdict = read_count(reader, &words, &row, line.text);
    if (verdict == HL_LINE_OTHER && read_heading(reader, line, &words))
        return HL_LINE_READ;
    /* The percentages may follow a further metric, or have been wrapped onto a line of their own.
     */
    if (verdict == HL_LINE_OTHER && (comment.text || (words.count == 0 && !reader->after_footer)) &&
        (words.next == words.count || hl_scope_kind_of(peek(&words, 0)) != HL_SCOPE_NONE))
        hl_gather_amend(reader->gatherer, &row.reading);

    if (comment.length > 0 && reader->gatherer->snapshot_total == 0) {
        split_words(comment, &words);
        hl_accept_printed(reader, peek(&words, 0), comment);
    }
    if (comment.length > 0 && line.length == 0 &&
        hl_span_find(comment, "started on") == comment.text)
        hl_gather_heading(reader->gatherer);
    return verdict;
}
