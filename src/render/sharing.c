#include "render/sharing.h"

#include <inttypes.h>
#include <string.h>

#include "render/text.h"

enum { INDENT = 3 };

static void add_paragraph(struct hl_output *output, struct hl_buffer *text, size_t indent)
{
    hl_text_paragraph(output, hl_buffer_string(text), indent);
    output->text.failed |= text->failed;
    text->size = 0;
}

/* "120 loads, 80 stores, 41 local HITM": the columns from `first` on that are not zero. */
static void add_counts(struct hl_buffer *text, const struct hl_table *table, size_t row,
                       size_t first)
{
    const char *separator = "";
    for (size_t column = first; column < table->columns.count; column++) {
        struct hl_value count = hl_table_row(table, row)[column];
        if (count.number == 0)
            continue;
        hl_buffer_add_text(text, separator);
        hl_text_value(text, count, 0);
        hl_buffer_format(text, " %s", table->columns.items[column].heading);
        separator = ", ";
    }
    hl_buffer_add_text(text, *separator ? "." : "none.");
}

static void add_accesses(struct hl_output *output, const struct hl_table *accesses)
{
    const unsigned text = HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC;
    const struct hl_column columns[] = {
        {"offset", "Offset"},
        {"size", "Size", HL_COLUMN_OPTIONAL},
        {"field", "Field", HL_COLUMN_ELASTIC},
        {"percent", "Share", HL_COLUMN_PERCENT},
        {"writers", "Writers", text},
        {"readers", "Readers", text},
        {"nodes", "Nodes", HL_COLUMN_OPTIONAL},
        {"code", "Code", text},
    };
    struct hl_table *shown = hl_table_new(columns, HL_COUNT(columns));
    for (size_t row = 0; row < accesses->row_count; row++) {
        struct hl_value values[HL_COUNT(columns)];
        for (size_t column = 0; column < HL_COUNT(columns); column++)
            values[column] = hl_table_get(accesses, row, columns[column].key);
        hl_table_add_row(shown, values, HL_COUNT(values));
    }
    if (shown && !shown->failed)
        hl_text_rows(output, shown, 0, INDENT);
    else
        output->text.failed = true;
    hl_table_free(shown);
}

static void add_line(struct hl_output *output, const struct hl_table *table, size_t row,
                     size_t class_count, struct hl_buffer *text)
{
    const char *verdict = hl_table_get(table, row, "verdict").text;
    hl_buffer_format(text, "%zu. %s: %s", row + 1,
                     strcmp(verdict, "both") == 0 ? "both false and true sharing" : verdict,
                     hl_table_get(table, row, "data").text);
    hl_buffer_add_char(&output->text, '\n');
    hl_text_heading(output, hl_buffer_string(text), 0);
    text->size = 0;

    hl_buffer_format(text, "Line 0x%" PRIx64 " takes ", hl_table_get(table, row, "line").number);
    hl_text_value(text, hl_table_get(table, row, "percent"), HL_COLUMN_PERCENT);
    hl_buffer_format(text, ". Evidence: %s. Samples: ", hl_table_get(table, row, "evidence").text);
    add_counts(text, table, row, table->columns.count - class_count);
    struct hl_value note = hl_table_get(table, row, "note");
    if (note.kind == HL_VALUE_TEXT)
        hl_buffer_format(text, " Note: %s.", note.text);
    add_paragraph(output, text, INDENT);
    hl_buffer_add_char(&output->text, '\n');
    add_accesses(output, hl_table_get(table, row, "accesses").table);
    hl_buffer_add_char(&output->text, '\n');
    hl_text_paragraph(output, hl_table_get(table, row, "remedy").text, INDENT);
}

void hl_render_sharing(struct hl_output *output, const struct hl_table *table, size_t top)
{
    (void)top;
    const struct hl_table *totals = hl_table_fact(table, "totals").table;
    struct hl_buffer text = {0};
    hl_text_heading(output, hl_table_fact(table, "finding").text, 0);
    hl_buffer_add_text(&text, "All samples: ");
    add_counts(&text, totals, 0, 0);
    add_paragraph(output, &text, 0);
    for (size_t row = 0; row < table->row_count && hl_output_drain(output); row++)
        add_line(output, table, row, totals->columns.count, &text);
    struct hl_value count = hl_table_fact(table, "contended_lines");
    if (count.kind == HL_VALUE_UNSIGNED && count.number > table->row_count)
        hl_buffer_format(&output->text, "\n... and %" PRIu64 " more (--top N shows N lines)\n",
                         count.number - table->row_count);
    hl_buffer_free(&text);
}
