#include "render/metric_columns.h"

#include <math.h>

#include "print/escape.h"
#include "print/number.h"

enum { LEAST_WIDTH = 14 };

struct writer {
    const char *separator;
    struct hl_buffer heading, line, label, cell;
};

static void add_field(const struct writer *writer, struct hl_buffer *out, struct hl_buffer *text,
                      size_t width)
{
    const char *separator = writer->separator, *contents = hl_buffer_string(text);
    if (!separator)
        hl_buffer_repeat(out, ' ', width - HL_MIN(width - 1, text->size));
    else if (text == &writer->label && *contents && strchr("=+-@", *contents))
        hl_buffer_add_char(out, '\'');
    hl_escape_terminal(out, contents);
    hl_buffer_add_text(out, separator ? separator : "");
    out->failed |= text->failed;
}

/* Adds what `label` and `cell` hold, and empties them. */
static void add_column(struct writer *writer)
{
    size_t width = HL_MAX(writer->label.size, LEAST_WIDTH) + 2;
    add_field(writer, &writer->heading, &writer->label, width);
    add_field(writer, &writer->line, &writer->cell, width);
    writer->label.size = writer->cell.size = 0;
}

/* A thread's name is its program's choice, so it must not pass for a separator or a formula. */
static void add_name_column(struct writer *writer, const char *label, const char *name)
{
    if (!name)
        return;
    hl_buffer_add_text(&writer->label, label);
    for (const char *at = name; *at; at++) {
        bool is_special = writer->separator && ((strchr(writer->separator, *at) && *at != '-') ||
                                                (at == name && strchr("=+-@", *at)));
        hl_buffer_add_char(&writer->cell, is_special ? '_' : *at);
    }
    add_column(writer);
}

static void add_metric_column(struct writer *writer, const struct hl_result *metric)
{
    hl_buffer_format(&writer->label, "%s%s%s", metric->unit ? metric->unit : "",
                     metric->unit ? "  " : "", metric->name);
    if (metric->pmu)
        hl_buffer_format(&writer->label, " [%s]", metric->pmu);
    double value = metric->reading.value;
    if (metric->reading.state != HL_READING_COUNTED || metric->invalid) {
        if (!writer->separator)
            hl_buffer_add_text(&writer->cell, metric->invalid ? "<invalid>" : "<unavailable>");
    } else if (writer->separator) {
        hl_buffer_add_real(&writer->cell, value);
    } else {
        unsigned decimals = value == 0 || fabs(value) >= 0.1 ? 2 : 6;
        hl_text_fixed(&writer->cell, value, (struct hl_number_form){.decimals = decimals});
    }
    add_column(writer);
}

void hl_metric_columns_add(struct hl_buffer *out, struct hl_metric_columns *columns,
                           const struct hl_results *results, const struct hl_occasion *occasion,
                           uint32_t cpu_count)
{
    struct writer writer = {.separator = columns->separator};
    if (!isnan(occasion->time)) {
        hl_buffer_add_text(&writer.label, "time");
        hl_text_fixed(&writer.cell, occasion->time, (struct hl_number_form){.decimals = 9});
        add_column(&writer);
    }
    add_name_column(&writer, "scope", occasion->scope);
    if (columns->with_cpu_count) {
        hl_buffer_add_text(&writer.label, "cpus");
        hl_buffer_add_decimal(&writer.cell, cpu_count, 0);
        add_column(&writer);
    }
    add_name_column(&writer, "cgroup", occasion->cgroup);
    for (size_t at = 0; at < results->count; at++)
        add_metric_column(&writer, &results->items[at]);

    if (strcmp(hl_buffer_string(&writer.heading), hl_buffer_string(&columns->heading)) != 0)
        hl_buffer_format(out, "%s\n", hl_buffer_string(&writer.heading));
    hl_buffer_format(out, "%s\n", hl_buffer_string(&writer.line));
    out->failed |= writer.heading.failed || writer.line.failed;
    hl_buffer_free(&columns->heading);
    columns->heading = writer.heading;
    hl_buffer_free(&writer.line);
    hl_buffer_free(&writer.label);
    hl_buffer_free(&writer.cell);
}
