#include "render/counts.h"

#include <math.h>

#include "base/text.h"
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

/* perf's words for a missing count, which the note then need not repeat. */
static const char *const absences[] = {"not counted", "not supported", "unavailable"};

/* The clause of a note that the coverage beside it stands for. */
#define ESTIMATED "estimated from part of the time"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool has_value(const struct hl_reading *reading)
{
    return reading->state == HL_READING_COUNTED && isfinite(reading->value);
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
static const char *add_value(struct hl_buffer *out, const struct hl_result *result)
{
    const struct hl_reading *reading = &result->reading;
    const char *note = or_empty(reading->note);
    struct hl_number_form form = {.width = VALUE_WIDTH, .grouped = true};
    if (has_value(reading) && reading->is_whole) {
        /* Read back, "2,000 msec" could be two milliseconds. */
        form.decimals = *or_empty(result->unit) && reading->whole < 1000000 ? 2 : 0;
        hl_text_digits(out, reading->whole * (form.decimals ? 100 : 1), false, form);
        return note;
    }
    if (has_value(reading)) {
        form.decimals = decimals_for(reading->value);
        hl_text_fixed(out, reading->value, form);
        return note;
    }
    const char *absence = absences[1];
    for (size_t at = 0; *note && at < HL_COUNT(absences); at++) {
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

static void add_place(struct hl_buffer *out, unsigned columns, const struct hl_occasion *occasion)
{
    bool has_run = (columns & HL_RESULT_RUN) && occasion->run > 0;
    if ((columns & HL_RESULT_TIME) && isfinite(occasion->time))
        hl_text_fixed(out, occasion->time,
                      (struct hl_number_form){.decimals = 9, .width = TIME_WIDTH});
    else if ((columns & HL_RESULT_TIME) && !has_run)
        hl_buffer_format(out, "%*s", TIME_WIDTH, "summary");
    if (has_run)
        hl_buffer_format(out, " run %-3u", occasion->run);
    if (occasion->scope) {
        hl_buffer_add_char(out, ' ');
        size_t start = out->size;
        hl_escape_terminal(out, occasion->scope);
        pad_to(out, start, hl_is_scope_of_marks(occasion->scope) ? REGION_WIDTH : SCOPE_WIDTH);
    }
}

static void add_name(struct hl_buffer *out, const struct hl_result *result, const char *cgroup)
{
    const char *name = or_empty(result->name), *pmu = or_empty(result->pmu);
    hl_escape_terminal(out, name);
    if (*pmu && !strstr(name, pmu)) {
        hl_buffer_add_text(out, " [");
        hl_escape_terminal(out, pmu);
        hl_buffer_add_char(out, ']');
    }
    if (cgroup) {
        hl_buffer_add_char(out, ' ');
        hl_escape_terminal(out, cgroup);
    }
}

/* Remarks go after the mark that perf's do, so that this text can be read back like perf's. */
static void add_remarks(struct hl_buffer *out, unsigned columns, const struct hl_result *result,
                        const char *note, size_t unit_start)
{
    const struct hl_reading *reading = &result->reading;
    const char *estimated = strstr(note, ESTIMATED);
    size_t length = estimated ? (size_t)(estimated - note) : strlen(note);
    bool flagged = result->flagged == HL_ANSWER_YES;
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
    if ((columns & HL_RESULT_SPREAD) && reading->has_spread && isfinite(reading->spread)) {
        pad_to(out, unit_start, UNIT_WIDTH + NAME_WIDTH);
        hl_buffer_add_text(out, "( +- ");
        hl_text_fixed(out, reading->spread, (struct hl_number_form){.decimals = 2, .width = 5});
        hl_buffer_add_text(out, "% )");
    }
    if (has_value(reading) && reading->coverage < 1) {
        pad_to(out, unit_start, UNIT_WIDTH + NAME_WIDTH);
        hl_buffer_add_char(out, '(');
        hl_text_fixed(out, HL_MIN(100 * reading->coverage, 99.99),
                      (struct hl_number_form){.decimals = 2});
        hl_buffer_add_text(out, "%)");
    }
}

/* An equals sign sets a metric apart from a count. A long unit follows the name. */
static void add_line(struct hl_output *output, unsigned columns, const struct hl_result *result,
                     const struct hl_occasion *occasion)
{
    struct hl_buffer *out = &output->text;
    bool bold = output->colour && result->flagged == HL_ANSWER_YES;
    const char *unit = or_empty(result->unit);
    bool is_metric = result->metric != NULL;
    bool unit_is_long = is_metric && hl_text_width(unit, strlen(unit)) >= UNIT_WIDTH;

    hl_buffer_add_text(out, bold ? BOLD : "");
    add_place(out, columns, occasion);
    const char *note = add_value(out, result);
    hl_buffer_add_char(out, ' ');
    size_t start = out->size;
    hl_escape_terminal(out, unit_is_long ? "" : unit);
    pad_to(out, start, UNIT_WIDTH);
    hl_buffer_add_text(out, is_metric ? "= " : "");
    add_name(out, result, occasion->cgroup);
    if (unit_is_long) {
        hl_buffer_add_text(out, " (");
        hl_escape_terminal(out, unit);
        hl_buffer_add_char(out, ')');
    }
    add_remarks(out, columns, result, note, start);
    hl_buffer_add_text(out, bold ? PLAIN "\n" : "\n");
}

void hl_text_counts(struct hl_output *output, unsigned columns, const struct hl_results *results,
                    const struct hl_occasion *occasion)
{
    for (size_t at = 0; at < results->count && hl_output_drain(output); at++)
        add_line(output, columns, &results->items[at], occasion);
}
