#include "render/counts.h"

#include <math.h>

#include "base/text.h"
#include "metric/reading.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/width.h"

#define TIME_WIDTH 16
#define SCOPE_WIDTH 10
#define REGION_WIDTH 32
#define VALUE_WIDTH 18
#define UNIT_WIDTH 5
#define NAME_WIDTH 42
#define BOLD "\033[1m"
#define PLAIN "\033[0m"

enum {
    TIME,
    RUN,
    SCOPE,
    CGROUP,
    KIND,
    NAME,
    VALUE,
    UNIT,
    COVERAGE,
    SPREAD,
    NOTE,
    FLAGGED,
    PMU,
    KEY_COUNT
};
static const char *const keys[KEY_COUNT] = {
    "time", "run",      "scope",  "cgroup", "kind",    "name", "value",
    "unit", "coverage", "spread", "note",   "flagged", "pmu",
};

/* perf's words for a missing count, which the note then need not repeat. */
static const char *const absences[] = {"not counted", "not supported", "unavailable"};

/* The clause of a note that the coverage beside it stands for. */
#define ESTIMATED "estimated from part of the time"

static const char *text_of(struct hl_value value)
{
    return value.kind == HL_VALUE_TEXT ? value.text : "";
}

/* Fills what was written from `start` on to `width` columns, with one blank at least. */
static void pad_to(struct hl_buffer *out, size_t start, size_t width)
{
    size_t used = out->failed ? width : hl_text_width(out->data + start, out->size - start);
    hl_buffer_repeat(out, ' ', width > used ? width - used : 1);
}

/* At least two significant digits; never three decimals, which could pass for thousands. */
static unsigned decimals_for(double value)
{
    double size = fabs(value);
    return size == 0 || size >= 0.1 ? 2 : size >= 0.001 ? 4 : 6;
}

/* Returns what is left of the note. */
static const char *add_value(struct hl_buffer *out, const struct hl_value *row)
{
    const char *note = text_of(row[NOTE]);
    struct hl_number_form form = {.width = VALUE_WIDTH, .grouped = true};
    if (row[VALUE].kind == HL_VALUE_UNSIGNED) {
        /* Read back, "2,000 msec" could be two milliseconds. */
        form.decimals = *text_of(row[UNIT]) && row[VALUE].number < 1000000 ? 2 : 0;
        hl_text_digits(out, row[VALUE].number * (form.decimals ? 100 : 1), false, form);
        return note;
    }
    if (row[VALUE].kind == HL_VALUE_REAL) {
        form.decimals = decimals_for(row[VALUE].real);
        hl_text_fixed(out, row[VALUE].real, form);
        return note;
    }
    const char *absence = absences[1];
    for (size_t at = 0; at < HL_COUNT(absences); at++) {
        if (hl_starts_with(note, absences[at])) {
            absence = absences[at];
            note += strlen(absence);
            note += strspn(note, ":; ");
            break;
        }
    }
    hl_buffer_repeat(out, ' ', VALUE_WIDTH - strlen(absence) - 2);
    hl_buffer_format(out, "<%s>", absence);
    return note;
}

static void add_place(struct hl_buffer *out, const struct hl_value *row, bool has_time)
{
    if (row[TIME].kind == HL_VALUE_REAL)
        hl_text_fixed(out, row[TIME].real,
                      (struct hl_number_form){.decimals = 9, .width = TIME_WIDTH});
    else if (has_time && row[RUN].kind == HL_VALUE_NULL)
        hl_buffer_format(out, "%*s", TIME_WIDTH, "summary");
    if (row[RUN].kind == HL_VALUE_UNSIGNED)
        hl_buffer_format(out, " run %-3llu", (unsigned long long)row[RUN].number);
    if (row[SCOPE].kind == HL_VALUE_TEXT) {
        hl_buffer_add_char(out, ' ');
        size_t start = out->size;
        hl_escape_terminal(out, row[SCOPE].text);
        bool is_wide = hl_is_region_scope(row[SCOPE].text) ||
                       hl_starts_with(row[SCOPE].text, HL_WHOLE_RUN_SCOPE);
        pad_to(out, start, is_wide ? REGION_WIDTH : SCOPE_WIDTH);
    }
}

static void add_name(struct hl_buffer *out, const struct hl_value *row)
{
    const char *name = text_of(row[NAME]), *pmu = text_of(row[PMU]);
    hl_escape_terminal(out, name);
    if (*pmu && !strstr(name, pmu)) {
        hl_buffer_add_text(out, " [");
        hl_escape_terminal(out, pmu);
        hl_buffer_add_char(out, ']');
    }
    if (row[CGROUP].kind == HL_VALUE_TEXT) {
        hl_buffer_add_char(out, ' ');
        hl_escape_terminal(out, row[CGROUP].text);
    }
}

/* Remarks go after the mark that perf's do, so that this text can be read back like perf's. */
static void add_remarks(struct hl_buffer *out, const struct hl_value *row, const char *note,
                        size_t unit_start)
{
    const char *estimated = strstr(note, ESTIMATED);
    size_t length = estimated ? (size_t)(estimated - note) : strlen(note);
    bool flagged = row[FLAGGED].kind == HL_VALUE_BOOLEAN && row[FLAGGED].boolean;
    if (length > 0 || flagged) {
        pad_to(out, unit_start, UNIT_WIDTH + NAME_WIDTH);
        hl_buffer_add_text(out, !flagged     ? "# "
                                : length > 0 ? "# past its threshold; "
                                             : "# past its threshold");
        struct hl_buffer clauses = {0};
        hl_buffer_add(&clauses, note, estimated && length >= 2 ? length - 2 : length);
        hl_escape_terminal(out, hl_buffer_string(&clauses));
        hl_buffer_free(&clauses);
    }
    if (row[SPREAD].kind == HL_VALUE_REAL) {
        pad_to(out, unit_start, UNIT_WIDTH + NAME_WIDTH);
        hl_buffer_add_text(out, "( +- ");
        hl_text_fixed(out, row[SPREAD].real, (struct hl_number_form){.decimals = 2, .width = 5});
        hl_buffer_add_text(out, "% )");
    }
    if (row[VALUE].kind != HL_VALUE_NULL && row[COVERAGE].kind == HL_VALUE_REAL &&
        row[COVERAGE].real < 1) {
        pad_to(out, unit_start, UNIT_WIDTH + NAME_WIDTH);
        hl_buffer_add_char(out, '(');
        hl_text_fixed(out, HL_MIN(100 * row[COVERAGE].real, 99.99),
                      (struct hl_number_form){.decimals = 2});
        hl_buffer_add_text(out, "%)");
    }
}

/* An equals sign sets a metric apart from a count. A long unit follows the name. */
static void add_line(struct hl_output *output, const struct hl_value *row, bool has_time)
{
    struct hl_buffer *out = &output->text;
    bool bold = output->colour && row[FLAGGED].kind == HL_VALUE_BOOLEAN && row[FLAGGED].boolean;
    const char *unit = text_of(row[UNIT]);
    bool is_metric = strcmp(text_of(row[KIND]), "metric") == 0;
    bool unit_is_long = is_metric && hl_text_width(unit, strlen(unit)) >= UNIT_WIDTH;

    hl_buffer_add_text(out, bold ? BOLD : "");
    add_place(out, row, has_time);
    const char *note = add_value(out, row);
    hl_buffer_add_char(out, ' ');
    size_t start = out->size;
    hl_escape_terminal(out, unit_is_long ? "" : unit);
    pad_to(out, start, UNIT_WIDTH);
    hl_buffer_add_text(out, is_metric ? "= " : "");
    add_name(out, row);
    if (unit_is_long) {
        hl_buffer_add_text(out, " (");
        hl_escape_terminal(out, unit);
        hl_buffer_add_char(out, ')');
    }
    add_remarks(out, row, note, start);
    hl_buffer_add_text(out, bold ? PLAIN "\n" : "\n");
}

void hl_text_counts(struct hl_output *output, const struct hl_table *table, size_t top)
{
    size_t columns[KEY_COUNT];
    for (size_t key = 0; key < KEY_COUNT; key++) {
        columns[key] = 0;
        while (columns[key] < table->columns.count &&
               strcmp(table->columns.items[columns[key]].key, keys[key]) != 0)
            columns[key]++;
    }
    size_t count = top > 0 ? HL_MIN(top, table->row_count) : table->row_count;
    for (size_t at = 0; at < count && hl_output_drain(output); at++) {
        struct hl_value row[KEY_COUNT];
        for (size_t key = 0; key < KEY_COUNT; key++)
            row[key] = columns[key] < table->columns.count ? hl_table_row(table, at)[columns[key]]
                                                           : HL_NULL;
        add_line(output, row, columns[TIME] < table->columns.count);
    }
}
