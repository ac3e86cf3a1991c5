/* What the readers of the several forms of saved counts share. */
#pragma once

#include "import/counts/gather.h"
#include "import/counts/number.h"
#include "import/counts/prefix.h"
#include "import/lines.h"

#define HL_MAX_FIELDS 64
#define HL_MAX_SEPARATOR_LENGTH 8

enum hl_line_verdict { HL_LINE_OTHER, HL_LINE_READ, HL_LINE_FAILED };

/* The keys of a row in our JSON and CSV, and in perf's JSON. */
enum hl_row_key {
    HL_ROW_KIND,
    HL_ROW_NAME,
    HL_ROW_VALUE,
    HL_ROW_UNIT,
    HL_ROW_COVERAGE,
    HL_ROW_NOTE,
    HL_ROW_TIME,
    HL_ROW_RUN,
    HL_ROW_SCOPE,
    HL_ROW_CGROUP,
    HL_ROW_PMU,
    HL_ROW_GROUP,
    HL_ROW_SOURCES,
    HL_ROW_SPREAD,
    HL_ROW_CPU,
    HL_ROW_CPU_COUNT,
    HL_ROW_RUNNING,
    HL_ROW_PERCENT_RUNNING,
    HL_ROW_METRIC_VALUE,
    HL_ROW_METRIC_UNIT,
    HL_ROW_KEY_COUNT,
};

/* Where the text that a reader is given starts. Past the line's start, prose could pass for a row.
 */
enum hl_text_start {
    HL_AT_LINE_START, /* or after a prefix that has been seen before */
    HL_AT_LATER_WORD,
    HL_INSIDE_WORD,
};

struct hl_counts_reader {
    struct hl_lines *lines;
    struct hl_gatherer *gatherer;
    struct hl_error *error;
    struct hl_number_style style;
    bool has_heading;
    bool after_footer;
    char separator[HL_MAX_SEPARATOR_LENGTH + 1]; /* that last worked; "" before that */
    enum hl_row_key columns[HL_MAX_FIELDS];      /* of our own CSV */
    size_t column_count;
    struct hl_buffer joined; /* fields of the current line that belong together */

    enum hl_text_start start;
    struct hl_line_prefix prefix;
    bool prefix_is_settled;   /* more than one row has had it */
    bool has_lone_prefix;     /* only one has, so far */
    bool has_unprefixed_rows; /* since the last heading */
    bool has_tentative_rows;  /* the last rows may be prose that ends in a number and a name */
};

struct hl_fields {
    struct hl_span items[HL_MAX_FIELDS];
    size_t count;
};

/* Fields are trimmed, and may be quoted. Those beyond the limit are dropped. */
void hl_split_fields(struct hl_span line, const char *separator, struct hl_fields *fields);

/* Parses the row's count and gathers the row. A count that is no number makes it HL_LINE_OTHER. */
enum hl_line_verdict hl_accept_row(struct hl_counts_reader *reader, struct hl_counts_row *row,
                                   struct hl_span count, bool must_be_whole);

/* Notes a metric that perf printed, whose name is the last word of `label`. */
void hl_accept_printed(struct hl_counts_reader *reader, struct hl_span value, struct hl_span label);

enum hl_scope_kind {
    HL_SCOPE_NONE,
    HL_SCOPE_CPU,    /* CPU3 */
    HL_SCOPE_SET,    /* S0, S0-D0-C1, N0: the number of CPUs follows */
    HL_SCOPE_THREAD, /* comm-pid */
    HL_SCOPE_REGION, /* region:NAME, or the whole run beside regions */
};
enum hl_scope_kind hl_scope_kind_of(struct hl_span label);
bool hl_scope_has_region(struct hl_span label);

/* Whether it is more like the name of an event than like a word of prose. */
bool hl_looks_like_event(struct hl_span name);

/* Between the heading and the footer of perf's text, where the program no longer writes. */
static inline bool hl_is_in_run(const struct hl_counts_reader *reader)
{
    return reader->has_heading && !reader->after_footer;
}

static inline const char *hl_span_find(struct hl_span span, const char *text)
{
    return memmem(span.text, span.length, text, strlen(text));
}
