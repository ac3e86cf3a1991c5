#include "render/report.h"

#include "render/text.h"

enum { INDENT = 2, BAR_CELLS = 10, EIGHTHS = 8 };

/* One row of the fact "events", and the run of the table's rows that belongs to it. */
struct event {
    const struct hl_table *summary;
    size_t index;
    size_t first_row, end_row;
};

static bool is_text(struct hl_value value, const char *text)
{
    return value.kind == HL_VALUE_TEXT && strcmp(value.text, text) == 0;
}

static struct hl_value event_value(const struct event *event, const char *key)
{
    return hl_table_get(event->summary, event->index, key);
}

static bool measures(const struct event *event, const char *kind)
{
    return is_text(event_value(event, "measures"), kind);
}

static bool next_event(const struct hl_table *table, struct event *event)
{
    event->index += event->summary != NULL;
    event->summary = hl_table_fact(table, "events").table;
    if (!event->summary || event->index >= event->summary->row_count)
        return false;
    event->first_row = event->end_row;
    while (
        event->end_row < table->row_count &&
        hl_value_equal(hl_table_get(table, event->end_row, "event"), event_value(event, "event")))
        event->end_row++;
    return true;
}

static void add_count(struct hl_buffer *out, struct hl_value count, const char *noun)
{
    hl_text_value(out, count, 0);
    hl_buffer_format(out, " %s%s", noun, count.number == 1 ? "" : "s");
}

static void add_share(struct hl_buffer *out, const struct event *event, const char *key)
{
    double samples = (double)event_value(event, "samples").number;
    hl_text_value(out, hl_real(100 * (double)event_value(event, key).number / samples),
                  HL_COLUMN_PERCENT);
}

static void describe_samples(struct hl_buffer *out, const struct event *event)
{
    struct hl_value weight = event_value(event, "weight");
    struct hl_value weighted_by = event_value(event, "weighted_by");
    add_count(out, event_value(event, "samples"), "sample");
    if (measures(event, "time")) {
        hl_buffer_add_text(out, " of time, each charged to the access that it waited for. ");
        add_share(out, event, "with_address");
        hl_buffer_add_text(out, " got an address, ");
        add_share(out, event, "less_certain");
        hl_buffer_add_text(out, " a less certain one");
        if (event_value(event, "object_only").number > 0) {
            hl_buffer_add_text(out, ", and ");
            add_share(out, event, "object_only");
            hl_buffer_add_text(out, " one that only names the object");
        }
        hl_buffer_add_text(out, ". A timer measures no cache level or latency.");
    } else if (measures(event, "page-faults")) {
        hl_buffer_add_text(out, " of page faults: the first touch of a page, not its later use.");
    } else if (is_text(weighted_by, "latency")) {
        hl_buffer_add_text(out, ", weighted by latency: ");
        add_count(out, weight, "cycle");
        hl_buffer_add_text(out, " in all.");
    } else if (is_text(weighted_by, "period")) {
        hl_buffer_add_text(out, ", weighted by period: ");
        hl_text_value(out, weight, 0);
        hl_buffer_add_text(out, " in all.");
    } else {
        hl_buffer_add_text(out, ". No latency was measured, so each counts as one.");
    }
}

static void add_event_heading(struct hl_output *output, const struct event *event)
{
    struct hl_buffer sentence = {0};
    describe_samples(&sentence, event);
    if (event_value(event, "in_heap_tracker").number > 0) {
        hl_buffer_add_char(&sentence, ' ');
        add_share(&sentence, event, "in_heap_tracker");
        hl_buffer_add_text(&sentence, " ran in hwlens's heap tracker, not in the program.");
    }
    if (event->index > 0)
        hl_buffer_add_char(&output->text, '\n');
    hl_text_heading(output, event_value(event, "event").text, 0);
    hl_text_paragraph(output, hl_buffer_string(&sentence), 0);
    output->text.failed |= sentence.failed;
    hl_buffer_free(&sentence);
}

static void add_left_out(struct hl_output *output, const struct hl_table *table,
                         const struct event *event)
{
    const struct hl_table *left_out = hl_table_fact(table, "rows_left_out").table;
    for (size_t i = 0; left_out && i < left_out->row_count; i++) {
        if (!hl_value_equal(hl_table_get(left_out, i, "event"), event_value(event, "event")))
            continue;
        hl_buffer_repeat(&output->text, ' ', INDENT);
        hl_buffer_add_text(&output->text, "... and ");
        hl_text_value(&output->text, hl_table_get(left_out, i, "rows"), 0);
        hl_buffer_add_text(&output->text, " more (--top N shows N rows)\n");
    }
}

void hl_render_report(struct hl_output *output, const struct hl_table *table, size_t top)
{
    (void)top;
    for (struct event event = {0}; next_event(table, &event);) {
        struct hl_table rows = {.columns = table->columns, .cells = table->cells};
        rows.cells.items += event.first_row * table->columns.count;
        rows.row_count = event.end_row - event.first_row;
        add_event_heading(output, &event);
        hl_buffer_add_char(&output->text, '\n');
        hl_text_rows(output, &rows, 0, INDENT);
        add_left_out(output, table, &event);
    }
}

static const struct section {
    const char *key;
    const char *name_heading;
    const char *title, *time_title, *fault_title; /* the last two may be NULL */
} sections[] = {
    {"level", "Level", "Where accesses were served (latency in cycles)"},
    {"data", "Data", "Top data", "Time by data", "Data that was touched first"},
    {"code", "Function", "Top code", "Time by code", "Code that touched it first"},
    {"callers", "Function", "Top call paths"},
    {"inclusive", "Function", "Top code, with all that it calls"},
    {"address", "Samples that", "How far the timer could tell the address"},
};

static const char *section_title(const struct section *section, const struct event *event)
{
    if (section->time_title && measures(event, "time"))
        return section->time_title;
    if (section->fault_title && measures(event, "page-faults"))
        return section->fault_title;
    return section->title;
}

static const char *share_heading(const struct event *event)
{
    if (measures(event, "time"))
        return "Time";
    return is_text(event_value(event, "weighted_by"), "latency") ? "Cost" : "Share";
}

/* Always as wide as a whole bar, so that the sections line up. */
static const char *draw_bar(struct hl_buffer *bar, double percent)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    size_t left = (size_t)(percent / 100 * BAR_CELLS * EIGHTHS + 0.5);
    bar->size = 0;
    for (size_t cell = 0; cell < BAR_CELLS; cell++, left -= HL_MIN(left, EIGHTHS))
        hl_buffer_add_text(bar, blocks[HL_MIN(left, EIGHTHS)]);
    return hl_buffer_string(bar);
}

static struct hl_value rounded(struct hl_value value)
{
    bool fits = value.kind == HL_VALUE_REAL && value.real < (double)INT64_MAX;
    return fits ? hl_unsigned((uint64_t)(value.real + 0.5)) : value;
}

static void add_section(struct hl_output *output, const struct hl_table *table,
                        const struct event *event, const struct section *section)
{
    const unsigned optional_text = HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC;
    const struct hl_column columns[] = {
        {"percent", share_heading(event), HL_COLUMN_PERCENT},
        {"bar", ""},
        {"samples", "Samples"},
        {"mean", "Mean", HL_COLUMN_OPTIONAL},
        {"p50", "p50", HL_COLUMN_OPTIONAL},
        {"p99", "p99", HL_COLUMN_OPTIONAL},
        {"op", "Access", HL_COLUMN_OPTIONAL},
        {"name", section->name_heading, HL_COLUMN_ELASTIC},
        {"dso", "In", optional_text},
        {"callers", "Called from", optional_text},
    };
    struct hl_table *rows = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer bar = {0};
    for (size_t i = event->first_row; i < event->end_row; i++) {
        if (!is_text(hl_table_get(table, i, "section"), section->key))
            continue;
        struct hl_value percent = hl_table_get(table, i, "percent");
        struct hl_value callers = hl_table_get(table, i, "callers");
        hl_table_add(
            rows, percent, hl_text(draw_bar(&bar, percent.real)), hl_table_get(table, i, "samples"),
            rounded(hl_table_get(table, i, "mean_latency")), hl_table_get(table, i, "p50_latency"),
            hl_table_get(table, i, "p99_latency"), hl_table_get(table, i, "op"),
            hl_table_get(table, i, "name"),
            callers.kind == HL_VALUE_NULL ? hl_table_get(table, i, "dso") : HL_NULL, callers);
    }
    if (!rows || rows->failed || bar.failed) {
        output->text.failed = true;
    } else if (rows->row_count > 0) {
        hl_buffer_add_char(&output->text, '\n');
        hl_text_heading(output, section_title(section, event), INDENT);
        hl_text_rows(output, rows, 0, INDENT);
    }
    hl_buffer_free(&bar);
    hl_table_free(rows);
}

void hl_render_overview(struct hl_output *output, const struct hl_table *table, size_t top)
{
    (void)top;
    for (struct event event = {0}; next_event(table, &event);) {
        add_event_heading(output, &event);
        for (size_t i = 0; i < HL_COUNT(sections); i++)
            add_section(output, table, &event, &sections[i]);
    }
}
