#include "render/report.h"

#include "analysis/scan/summary.h"
#include "print/text_table.h"

enum { INDENT = 2, BAR_CELLS = 10, EIGHTHS = 8 };

static void add_count(struct hl_buffer *out, uint64_t count, const char *noun)
{
    hl_text_value(out, hl_unsigned(count), 0);
    hl_buffer_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

static void add_share(struct hl_buffer *out, const char *before, uint64_t samples,
                      const struct hl_event_totals *totals, const char *after)
{
    hl_buffer_add_text(out, before);
    hl_text_value(out, hl_real(hl_percent(samples, totals->samples)), HL_COLUMN_PERCENT);
    hl_buffer_add_text(out, after);
}

static void describe_samples(struct hl_buffer *out, const struct hl_event_summary *event)
{
    static const char *const charged[] = {[HL_STOPS_AFTER] = "ran last",
                                          [HL_STOPS_ON] = "it interrupted",
                                          [HL_STOP_UNKNOWN] = "it interrupted or that ran last"};
    const struct hl_event_totals *totals = &event->totals;
    add_count(out, totals->samples, "sample");
    if (event->kind == HL_MEASURE_TIME) {
        hl_buffer_format(out, " of time, each charged to the access that %s.",
                         charged[event->timer_stop]);
        add_share(out, " ", totals->with_address, totals, " got an address");
        add_share(out, ", ", totals->less_certain, totals, " a less certain one");
        if (totals->object_only > 0)
            add_share(out, ", and ", totals->object_only, totals,
                      " one that only names the object");
        hl_buffer_add_char(out, '.');
        if (totals->in_faults > 0)
            add_share(out, totals->estimated > 0 ? " An estimated " : " ", totals->in_faults,
                      totals, " went to page faults.");
        hl_buffer_add_text(out, " A timer measures no cache level.");
    } else if (event->kind == HL_MEASURE_PAGE_FAULTS) {
        hl_buffer_add_text(out, " of page faults: the first touch of a page, not its later use.");
    } else if (event->unit == HL_WEIGHED_BY_LATENCY) {
        hl_buffer_add_text(out, ", weighted by latency: ");
        add_count(out, totals->weight, "cycle");
        hl_buffer_add_text(out, " in all.");
    } else if (event->unit == HL_WEIGHED_BY_PERIOD) {
        hl_buffer_add_text(out, ", weighted by period: ");
        hl_text_value(out, hl_unsigned(totals->weight), 0);
        hl_buffer_add_text(out, " in all.");
    } else {
        hl_buffer_add_text(out, ". No latency was measured, so each counts as one.");
    }
    if (totals->in_tracker > 0)
        add_share(out, " ", totals->in_tracker, totals,
                  " ran in hwlens's heap tracker, not in the program.");
}

static void add_event_heading(struct hl_output *output, const struct hl_event_summary *event,
                              bool is_first)
{
    struct hl_buffer sentence = {0};
    describe_samples(&sentence, event);
    if (!is_first)
        hl_buffer_add_char(&output->text, '\n');
    hl_text_heading(output, event->name, 0);
    hl_text_paragraph(output, hl_buffer_string(&sentence), 0);
    output->text.failed |= sentence.failed;
    hl_buffer_free(&sentence);
}

void hl_render_report(struct hl_output *output, const struct hl_report *report,
                      const struct hl_table *table)
{
    const struct hl_scan *scan = report->collector.scan;
    for (size_t at = 0, first_row = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, HL_MATCHED_SAMPLES);
        const struct hl_event_ranking *ranked = &report->ranking->events[at];
        if (event.totals.samples == 0)
            continue;
        struct hl_table rows = {table->columns, table->cells, ranked->rows.count};
        rows.cells.items += first_row * table->columns.count;
        add_event_heading(output, &event, first_row == 0);
        hl_buffer_add_char(&output->text, '\n');
        hl_text_rows(output, &rows, 0, INDENT);
        first_row += ranked->rows.count;
        if (ranked->left_out == 0)
            continue;
        hl_buffer_repeat(&output->text, ' ', INDENT);
        hl_buffer_add_text(&output->text, "... and ");
        hl_text_value(&output->text, hl_unsigned(ranked->left_out), 0);
        hl_buffer_add_text(&output->text, " more (--top N shows N rows)\n");
    }
}

static const struct section {
    const char *name_heading;
    const char *title, *time_title, *fault_title; /* the last two may be NULL */
} sections[HL_SECTION_COUNT] = {
    [HL_SECTION_LEVEL] = {"Level", "Where accesses were served (latency in cycles)"},
    [HL_SECTION_DATA] = {"Data", "Top data", "Time by data", "Data that was touched first"},
    [HL_SECTION_CODE] = {"Function", "Top code", "Time by code", "Code that touched it first"},
    [HL_SECTION_LINE] = {"Line", "Top lines", "Time by line", "Lines that touched it first"},
    [HL_SECTION_CALLERS] = {"Function", "Top call paths"},
    [HL_SECTION_INCLUSIVE] = {"Function", "Top code, with all that it calls"},
    [HL_SECTION_OUTCOME] = {"Samples that", "How far the timer could tell the address"},
    [HL_SECTION_COVERAGE] = {"Type from", "What the types rest on, or why there is none"},
    [HL_SECTION_SCALED_DATA] =
        {"Data", "Top data with each sample times its period, as the advice weighs it"},
    [HL_SECTION_SCALED_CODE] = {"Function", "Top code with each sample times its period"},
};

static const char *section_title(const struct section *section, enum hl_measure_kind kind)
{
    if (section->time_title && kind == HL_MEASURE_TIME)
        return section->time_title;
    if (section->fault_title && kind == HL_MEASURE_PAGE_FAULTS)
        return section->fault_title;
    return section->title;
}

static const char *share_heading(const struct hl_event_summary *event)
{
    if (event->kind == HL_MEASURE_TIME)
        return "Time";
    return event->unit == HL_WEIGHED_BY_LATENCY ? "Cost" : "Share";
}

const char *hl_draw_bar(struct hl_buffer *bar, double percent)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    size_t left = (size_t)(percent / 100 * BAR_CELLS * EIGHTHS + 0.5);
    bar->size = 0;
    for (size_t cell = 0; cell < BAR_CELLS; cell++, left -= HL_MIN(left, EIGHTHS))
        hl_buffer_add_text(bar, blocks[HL_MIN(left, EIGHTHS)]);
    return hl_buffer_string(bar);
}

static struct hl_value rounded(double value)
{
    return value < (double)INT64_MAX ? hl_unsigned((uint64_t)(value + 0.5)) : hl_real(value);
}

static bool has_estimates(const struct hl_overview_row *rows, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (rows[at].footprint.bytes || rows[at].footprint.fits)
            return true;
    }
    return false;
}

static void add_section(struct hl_output *output, const struct hl_event_summary *event,
                        const struct hl_overview_row *rows, size_t count)
{
    const struct section *section = &sections[rows->section];
    const unsigned optional_text = HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC;
    const struct hl_column columns[] = {
        {"percent", share_heading(event), HL_COLUMN_PERCENT},
        {"bar", ""},
        {"samples", "Samples"},
        {"mean", "Mean", HL_COLUMN_OPTIONAL},
        {"p50", "p50", HL_COLUMN_OPTIONAL},
        {"p99", "p99", HL_COLUMN_OPTIONAL},
        {"op", "Access", HL_COLUMN_OPTIONAL},
        {"footprint", "~Footprint", HL_COLUMN_OPTIONAL | HL_COLUMN_ROUGH_BYTES},
        {"fits", "~Fits", HL_COLUMN_OPTIONAL},
        {"pattern", "~Pattern", HL_COLUMN_OPTIONAL},
        {"name", section->name_heading, HL_COLUMN_ELASTIC},
        {"dso", "In", optional_text},
        {"callers", "Called from", optional_text},
        {"evidence", "Type from", HL_COLUMN_OPTIONAL},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer bar = {0};
    bool is_line = rows->section == HL_SECTION_LINE;
    for (const struct hl_overview_row *row = rows; row < rows + count; row++)
        hl_table_add(table, hl_real(row->percent), hl_text(hl_draw_bar(&bar, row->percent)),
                     hl_unsigned(row->samples), rounded(row->mean_latency),
                     hl_unsigned_unless_zero(row->p50_latency),
                     hl_unsigned_unless_zero(row->p99_latency), hl_text(row->op),
                     hl_unsigned_unless_zero(row->footprint.bytes),
                     hl_text(hl_fit_name(row->footprint.fits)),
                     hl_text(hl_pattern_name(row->footprint.pattern)),
                     hl_text(!is_line && row->function ? row->function : row->name),
                     hl_text(is_line        ? row->function
                             : row->callers ? NULL
                                            : row->dso),
                     hl_text(row->callers), hl_text(row->evidence));
    if (!table || table->failed || bar.failed) {
        output->text.failed = true;
    } else {
        hl_buffer_add_char(&output->text, '\n');
        hl_text_heading(output, section_title(section, event->kind), INDENT);
        hl_text_rows(output, table, 0, INDENT);
        if (has_estimates(rows, count))
            hl_text_paragraph(output, "~ estimated; `report -s data` tells why one is missing",
                              INDENT);
    }
    hl_buffer_free(&bar);
    hl_table_free(table);
}

void hl_render_advice_item(struct hl_output *output, const struct hl_advice *advice, size_t index,
                           size_t indent)
{
    const struct hl_advice_item *item = &advice->items.items[index];
    struct hl_buffer title = {0};
    hl_buffer_format(&title, "%zu. %s, %.0f%% at stake%s%s", index + 1, item->kind, item->percent,
                     item->data ? ": " : "", item->data ? item->data : "");
    hl_text_heading(output, hl_buffer_string(&title), indent);
    hl_text_paragraph(output, item->text, indent + strlen("1. "));
    output->text.failed |= title.failed;
    hl_buffer_free(&title);
}

static void add_advice(struct hl_output *output, const struct hl_advice *advice)
{
    for (size_t at = 0; advice && at < advice->items.count; at++) {
        hl_buffer_add_char(&output->text, '\n');
        if (at == 0)
            hl_text_heading(output, "What to try", 0);
        hl_render_advice_item(output, advice, at, INDENT);
    }
}

void hl_render_overview(struct hl_output *output, const struct hl_overview *overview)
{
    const struct hl_overview_row *rows = overview->rows.items;
    size_t verdicts = overview->verdicts ? overview->verdicts->list.count : 0;
    for (size_t at = 0; at < verdicts; at++)
        hl_text_paragraph(output, overview->verdicts->list.items[at].text, 0);
    for (size_t start = 0, end = 0; start < overview->rows.count; start = end) {
        struct hl_event_summary event =
            hl_event_summary(overview->collector.scan, rows[start].event, HL_MATCHED_SAMPLES);
        if (start == 0 || rows[start].event != rows[start - 1].event)
            add_event_heading(output, &event, start == 0 && verdicts == 0);
        while (end < overview->rows.count && rows[end].event == rows[start].event &&
               rows[end].section == rows[start].section)
            end++;
        add_section(output, &event, rows + start, end - start);
    }
    add_advice(output, overview->advice);
}
