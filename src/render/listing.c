#include "render/listing.h"

#include "print/escape.h"
#include "print/text.h"

#define NAME_WIDTH 48
#define INDENT 6
#define MOST_EVENTS_EXPLAINED 8

/* Looking a column up by its key for every row would take longer than printing it. */
static size_t column_of(const struct hl_table *table, const char *key)
{
    size_t column = 0;
    while (column + 1 < table->columns.count && strcmp(table->columns.items[column].key, key) != 0)
        column++;
    return column;
}

static const char *text_of(struct hl_value value)
{
    return value.kind == HL_VALUE_TEXT ? value.text : NULL;
}

static void add_paragraph(struct hl_output *output, const char *label, const char *text,
                          size_t indent)
{
    if (!text)
        return;
    if (!label) {
        hl_text_paragraph(output, text, indent);
        return;
    }
    struct hl_buffer line = {0};
    hl_buffer_format(&line, "%s: %s", label, text);
    hl_text_paragraph(output, hl_buffer_string(&line), indent);
    output->text.failed |= line.failed;
    hl_buffer_free(&line);
}

static void add_between(struct hl_buffer *out, const char *before, const char *text,
                        const char *after)
{
    if (!text)
        return;
    hl_buffer_add_text(out, before);
    hl_escape_terminal(out, text);
    hl_buffer_add_text(out, after);
}

/* Ends at the column where the next part of the line starts. */
static void add_name(struct hl_output *output, bool available, const char *name,
                     const char *aliases)
{
    struct hl_buffer *out = &output->text;
    hl_buffer_add_text(out, available ? "* " : "  ");
    hl_text_bold(output, true);
    size_t start = out->size;
    hl_escape_terminal(out, name);
    add_between(out, " OR ", aliases, "");
    size_t width = hl_text_width(out->data + start, out->size - start);
    hl_text_bold(output, false);
    hl_buffer_repeat(out, ' ', width < NAME_WIDTH ? NAME_WIDTH - width : 0);
}

static size_t add_legend(struct hl_output *output, const struct hl_table *table, const char *what,
                         size_t top)
{
    size_t shown = top > 0 ? HL_MIN(top, table->row_count) : table->row_count;
    if (shown > 0) {
        hl_buffer_add_text(&output->text, what);
        add_between(&output->text, " of ", text_of(hl_table_fact(table, "model")), ".");
        hl_buffer_add_text(&output->text, " A * marks those that this machine can open.\n");
    }
    return shown;
}

struct event_columns {
    size_t name, libpfm, aliases, pmu, topic, terms, description, details, deprecated, available;
};

static void add_event(struct hl_output *output, const struct hl_value *row,
                      const struct event_columns *at, bool detailed)
{
    struct hl_buffer *out = &output->text;
    add_name(output, row[at->available].boolean, row[at->name].text, text_of(row[at->aliases]));
    add_between(out, " ", text_of(row[at->libpfm]), "");
    add_between(out, " [", text_of(row[at->pmu]),
                row[at->deprecated].boolean ? ", deprecated]\n" : "]\n");
    add_paragraph(output, NULL, text_of(row[at->description]), INDENT);
    if (detailed) {
        add_paragraph(output, NULL, text_of(row[at->details]), INDENT);
        add_paragraph(output, "Terms", text_of(row[at->terms]), INDENT);
    }
}

static void add_events(struct hl_output *output, const struct hl_table *table, size_t top,
                       bool detailed)
{
    const struct event_columns at = {
        column_of(table, "name"),        column_of(table, "libpfm"),
        column_of(table, "aliases"),     column_of(table, "pmu"),
        column_of(table, "topic"),       column_of(table, "terms"),
        column_of(table, "description"), column_of(table, "details"),
        column_of(table, "deprecated"),  column_of(table, "available"),
    };
    size_t shown = add_legend(output, table, "Events", top);
    const char *topic = NULL;
    for (size_t i = 0; i < shown && hl_output_drain(output); i++) {
        const struct hl_value *row = hl_table_row(table, i);
        if (!topic || strcmp(topic, row[at.topic].text) != 0) {
            topic = row[at.topic].text;
            add_between(&output->text, "\n", topic, ":\n");
        }
        add_event(output, row, &at, detailed);
    }
}

static void add_formula(struct hl_output *output, const struct hl_table *table, size_t row)
{
    const char *formula = text_of(hl_table_get(table, row, "formula"));
    if (!formula)
        return;
    struct hl_value scale = hl_table_get(table, row, "scale");
    const char *unit = text_of(hl_table_get(table, row, "unit"));
    struct hl_buffer line = {0};
    if (scale.kind == HL_VALUE_REAL && scale.real != 1) {
        hl_buffer_format(&line, "(%s) * ", formula);
        hl_buffer_add_real(&line, scale.real);
    } else {
        hl_buffer_add_text(&line, formula);
    }
    add_paragraph(output, "Formula", hl_buffer_string(&line), INDENT);
    add_paragraph(output, "Unit", unit, INDENT);
    output->text.failed |= line.failed;
    hl_buffer_free(&line);
}

static void add_inputs(struct hl_output *output, const struct hl_table *events, bool detailed)
{
    if (!detailed && events->row_count > MOST_EVENTS_EXPLAINED) {
        hl_buffer_format(&output->text, "%*sIt needs %zu events, which -v explains.\n", INDENT, "",
                         events->row_count);
        return;
    }
    for (size_t i = 0; i < events->row_count; i++) {
        const char *name = text_of(hl_table_get(events, i, "name"));
        const char *description = text_of(hl_table_get(events, i, "description"));
        add_paragraph(output, description ? name : NULL, description ? description : name,
                      INDENT + 2);
    }
}

static void add_metric(struct hl_output *output, const struct hl_table *table, size_t row,
                       bool detailed)
{
    struct hl_buffer *out = &output->text;
    hl_buffer_add_char(out, '\n');
    add_name(output, hl_table_get(table, row, "available").boolean,
             hl_table_get(table, row, "name").text, NULL);
    add_between(out, " ", text_of(hl_table_get(table, row, "groups")), "");
    add_between(out, " [", text_of(hl_table_get(table, row, "pmu")), "]");
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    hl_buffer_add_char(out, '\n');

    add_paragraph(output, NULL, text_of(hl_table_get(table, row, "description")), INDENT);
    if (detailed)
        add_paragraph(output, NULL, text_of(hl_table_get(table, row, "details")), INDENT);
    add_paragraph(output, "Note", text_of(hl_table_get(table, row, "note")), INDENT);
    add_formula(output, table, row);
    add_paragraph(output, "Needs attention when", text_of(hl_table_get(table, row, "threshold")),
                  INDENT);
    add_inputs(output, hl_table_get(table, row, "events").table, detailed);
}

static void add_metrics(struct hl_output *output, const struct hl_table *table, size_t top,
                        bool detailed)
{
    size_t shown = add_legend(output, table, "Metrics", top);
    add_paragraph(output, NULL, text_of(hl_table_fact(table, "group")), 0);
    for (size_t i = 0; i < shown && hl_output_drain(output); i++)
        add_metric(output, table, i, detailed);
}

void hl_text_event_list(struct hl_output *output, const struct hl_table *table, size_t top)
{
    add_events(output, table, top, false);
}

void hl_text_event_details(struct hl_output *output, const struct hl_table *table, size_t top)
{
    add_events(output, table, top, true);
}

void hl_text_metric_list(struct hl_output *output, const struct hl_table *table, size_t top)
{
    add_metrics(output, table, top, false);
}

void hl_text_metric_details(struct hl_output *output, const struct hl_table *table, size_t top)
{
    add_metrics(output, table, top, true);
}
