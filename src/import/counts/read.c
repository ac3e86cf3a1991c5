#include "import/counts/read.h"

#include <inttypes.h>

#include "import/counts/clean.h"
#include "import/counts/line.h"

#define MAX_SKIPPED_LINES_NAMED 5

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

static bool names_usual_metrics(struct hl_span line)
{
    static const char *const labels[] = {"retiring",       "end bound",      "end_bound",
                                         "insn per cycle", "insn_per_cycle", "Top-down"};
    for (size_t at = 0; at < HL_COUNT(labels); at++) {
        if (hl_span_find(line, labels[at]))
            return true;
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
        line = hl_clean_line(line, &clean);
        enum hl_line_verdict verdict = hl_read_counts_line(&reader, line);
        hl_drop_line_prefix(&reader.prefix, &line);
        done = verdict != HL_LINE_FAILED && (!clean.failed || hl_fail_memory(error));
        if (!done)
            break;
        if (gatherer->row_total == 0)
            gatherer->has_bare_metrics |= names_usual_metrics(line);
        if (verdict == HL_LINE_OTHER && looks_like_a_count(&reader, line) &&
            ++skipped <= MAX_SKIPPED_LINES_NAMED) {
            line = hl_span_trim(line);
            hl_warn(gatherer->warnings,
                    "%s: line %" PRIu64
                    " looks like a count but cannot be read, and is left out: %.*s",
                    lines->name, lines->number, (int)HL_MIN(line.length, 120), line.text);
        }
    }
    hl_warn_of_lone_prefix(&reader);
    if (skipped > MAX_SKIPPED_LINES_NAMED)
        hl_warn(gatherer->warnings, "%s: %" PRIu64 " such lines in all", lines->name, skipped);
    hl_buffer_free(&clean);
    hl_buffer_free(&reader.joined);
    return done;
}
