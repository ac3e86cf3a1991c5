#include "import/counts/keyed.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    enum hl_row_key key;
} keys[] = {
    {"kind", HL_ROW_KIND},
    {"name", HL_ROW_NAME},
    {"value", HL_ROW_VALUE},
    {"unit", HL_ROW_UNIT},
    {"coverage", HL_ROW_COVERAGE},
    {"note", HL_ROW_NOTE},
    {"time", HL_ROW_TIME},
    {"run", HL_ROW_RUN},
    {"scope", HL_ROW_SCOPE},
    {"cgroup", HL_ROW_CGROUP},
    {"pmu", HL_ROW_PMU},
    {"group", HL_ROW_GROUP},
    {"sources", HL_ROW_SOURCES},
    {"spread", HL_ROW_SPREAD},
    /* perf's. */
    {"event", HL_ROW_NAME},
    {"counter-value", HL_ROW_VALUE},
    {"interval", HL_ROW_TIME},
    {"timestamp", HL_ROW_TIME},
    {"event-runtime", HL_ROW_RUNNING},
    {"pcnt-running", HL_ROW_PERCENT_RUNNING},
    {"variance", HL_ROW_SPREAD},
    {"metric-value", HL_ROW_METRIC_VALUE},
    {"metric-unit", HL_ROW_METRIC_UNIT},
    {"cpu", HL_ROW_CPU},
    {"core", HL_ROW_SCOPE},
    {"cluster", HL_ROW_SCOPE},
    {"cache", HL_ROW_SCOPE},
    {"die", HL_ROW_SCOPE},
    {"socket", HL_ROW_SCOPE},
    {"node", HL_ROW_SCOPE},
    {"thread", HL_ROW_SCOPE},
    {"aggregate-number", HL_ROW_CPU_COUNT},
    {"counters", HL_ROW_CPU_COUNT},
};

enum hl_row_key hl_row_key_of(struct hl_span name)
{
    for (size_t at = 0; name.length > 0 && at < HL_COUNT(keys); at++) {
        if (keys[at].name[0] == hl_lower(name.text[0]) &&
            hl_span_is_ignoring_case(name, keys[at].name))
            return keys[at].key;
    }
    return HL_ROW_KEY_COUNT;
}

static uint32_t small_number(struct hl_span text)
{
    double number;
    return hl_parse_decimal(text, &number) && number >= 0 && number <= UINT32_MAX ? (uint32_t)number
                                                                                  : 0;
}

static enum hl_line_verdict fail(struct hl_counts_reader *reader, const char *what,
                                 struct hl_span text, struct hl_span event)
{
    hl_error_set(reader->error, HL_ERROR_INPUT, HL_NO_POSITION,
                 "%s: line %" PRIu64 ": '%.*s' cannot be the %s of %.*s", reader->lines->name,
                 reader->lines->number, HL_SPAN_ARGUMENTS(text), what, HL_SPAN_ARGUMENTS(event));
    return HL_LINE_FAILED;
}

static bool read_coverage(struct hl_span text, bool is_percent, double *coverage)
{
    if (text.length > 0 && text.text[text.length - 1] == '%') {
        text = hl_span_trim((struct hl_span){text.text, text.length - 1});
        is_percent = true;
    }
    if (text.length == 0)
        return true;
    if (!hl_parse_decimal(text, coverage) || *coverage < 0)
        return false;
    if (is_percent)
        *coverage = hl_share_of_percent(*coverage);
    return *coverage <= 1;
}

/* Our rows have no value where perf's have words, and say why in the note. */
static struct hl_span count_of(const struct hl_span *values)
{
    struct hl_span note = values[HL_ROW_NOTE];
    if (values[HL_ROW_VALUE].length > 0)
        return values[HL_ROW_VALUE];
    bool not_counted = note.length == 0 || hl_span_find(note, "not counted") == note.text;
    return hl_span_of(not_counted ? "<not counted>" : "<not supported>");
}

enum hl_line_verdict hl_read_keyed_row(struct hl_counts_reader *reader,
                                       const struct hl_span *values, bool is_json)
{
    struct hl_span kind = hl_span_trim(values[HL_ROW_KIND]);
    bool is_event = hl_span_is_ignoring_case(kind, "event");
    if (kind.length > 0 &&
        (is_event ? values[HL_ROW_NAME].length == 0 : !hl_span_is_ignoring_case(kind, "metric")))
        hl_warn(reader->gatherer->warnings,
                "%s: rows that have no name, or are neither an event nor a metric, are left out",
                reader->lines->name);
    hl_accept_printed(reader, values[HL_ROW_METRIC_VALUE], values[HL_ROW_METRIC_UNIT]);
    if (values[HL_ROW_NAME].length == 0 ||
        (kind.length > 0 ? !is_event : values[HL_ROW_VALUE].length == 0))
        return HL_LINE_READ;

    struct hl_counts_row row = {
        .time = NAN,
        .scope = values[HL_ROW_SCOPE],
        .cgroup = values[HL_ROW_CGROUP],
        .name = values[HL_ROW_NAME],
        .pmu = values[HL_ROW_PMU],
        .unit = values[HL_ROW_UNIT],
        .note = values[HL_ROW_NOTE],
        .group = small_number(values[HL_ROW_GROUP]),
        .run = small_number(values[HL_ROW_RUN]),
        .reading = {.coverage = 1,
                    .sources = small_number(values[HL_ROW_SOURCES]),
                    .cpus = small_number(values[HL_ROW_CPU_COUNT])},
    };
    char cpu[32];
    if (values[HL_ROW_CPU].length > 0) {
        snprintf(cpu, sizeof(cpu), "CPU%" PRIu32, small_number(values[HL_ROW_CPU]));
        row.scope = hl_span_of(cpu);
    }
    if (row.scope.length > 0 && hl_scope_kind_of(row.scope) == HL_SCOPE_CPU)
        row.reading.cpus = 1;
    row.reading.has_spread = hl_parse_decimal(values[HL_ROW_SPREAD], &row.reading.spread);
    hl_parse_decimal(values[HL_ROW_RUNNING], &row.reading.running);

    bool is_percent = values[HL_ROW_PERCENT_RUNNING].length > 0;
    struct hl_span coverage = values[is_percent ? HL_ROW_PERCENT_RUNNING : HL_ROW_COVERAGE];
    if (!read_coverage(coverage, is_percent, &row.reading.coverage))
        return fail(reader, "coverage", coverage, row.name);
    if (values[HL_ROW_TIME].length > 0 && !hl_parse_decimal(values[HL_ROW_TIME], &row.time))
        return fail(reader, "time", values[HL_ROW_TIME], row.name);

    if (is_json || strcmp(reader->separator, ",") == 0)
        reader->style = (struct hl_number_style){.decimal_mark = '.'};
    struct hl_span count = count_of(values);
    enum hl_line_verdict verdict =
        hl_accept_row(reader, &row, count, !is_json && row.unit.length == 0);
    return verdict == HL_LINE_OTHER ? fail(reader, "count", count, row.name) : verdict;
}

/* As in "> time". The line is tried again without its prefix. */
static bool is_prefixed_key(struct hl_span field)
{
    const char *last_word = hl_span_end(field);
    while (last_word > field.text && !strchr(" \t>]:", last_word[-1]))
        last_word--;
    return last_word > field.text &&
           hl_row_key_of(hl_span_between(last_word, hl_span_end(field))) != HL_ROW_KEY_COUNT;
}

static bool read_header(struct hl_counts_reader *reader, struct hl_span line, const char *separator)
{
    struct hl_fields fields;
    enum hl_row_key columns[HL_MAX_FIELDS];
    unsigned found = 0, needed = 1U << HL_ROW_NAME | 1U << HL_ROW_VALUE | 1U << HL_ROW_KIND;
    hl_split_fields(line, separator, &fields);
    for (size_t at = 0; at < fields.count; at++) {
        columns[at] = hl_row_key_of(fields.items[at]);
        bool is_before_keys = (found & ~(1U << HL_ROW_KEY_COUNT)) == 0;
        if (is_before_keys && is_prefixed_key(fields.items[at]))
            return false;
        found |= 1U << columns[at];
    }
    if ((found & needed) != needed)
        return false;
    memcpy(reader->columns, columns, fields.count * sizeof(*columns));
    memcpy(reader->separator, separator, strlen(separator) + 1);
    reader->column_count = fields.count;
    hl_gather_heading(reader->gatherer);
    return true;
}

static bool is_header(struct hl_counts_reader *reader, struct hl_span line)
{
    if (reader->start != HL_AT_LINE_START && !hl_span_find(line, "kind"))
        return false;
    return read_header(reader, line, ",") || read_header(reader, line, ";") ||
           read_header(reader, line, "\t") || read_header(reader, line, "|");
}

enum hl_line_verdict hl_read_table_line(struct hl_counts_reader *reader, struct hl_span line)
{
    if (reader->column_count > 0) {
        struct hl_fields fields;
        struct hl_span values[HL_ROW_KEY_COUNT + 1] = {0};
        hl_split_fields(line, reader->separator, &fields);
        for (size_t at = 0; at < HL_MIN(fields.count, reader->column_count); at++) {
            struct hl_span field = fields.items[at];
            /* An apostrophe keeps a spreadsheet from taking text for a formula. */
            if (field.length > 0 && field.text[0] == '\'')
                field = hl_span_between(field.text + 1, hl_span_end(field));
            values[reader->columns[at]] = field;
        }
        if (hl_span_is_ignoring_case(values[HL_ROW_KIND], "event") ||
            hl_span_is_ignoring_case(values[HL_ROW_KIND], "metric") ||
            (fields.count == reader->column_count && values[HL_ROW_VALUE].length > 0 &&
             hl_is_digit(values[HL_ROW_VALUE].text[0])))
            return hl_read_keyed_row(reader, values, false);
    }
    return is_header(reader, line) ? HL_LINE_READ : HL_LINE_OTHER;
}
