#include "render/sharing.h"

#include <inttypes.h>
#include <stdio.h>

#include "print/text_table.h"

enum { INDENT = 3, MOST_THREADS_SHOWN = 8 };

static void add_paragraph(struct hl_output *output, struct hl_buffer *text, size_t indent)
{
    hl_text_paragraph(output, hl_buffer_string(text), indent);
    output->text.failed |= text->failed;
    text->size = 0;
}

/* "120 loads, 80 stores, 41 local HITM": those that are not zero. */
static void add_counts(struct hl_buffer *text, const struct hl_class_counts *counts)
{
    const char *separator = "";
    for (size_t at = 0; at < HL_CLASS_COUNT; at++) {
        if (counts->samples[at] == 0)
            continue;
        hl_buffer_add_text(text, separator);
        hl_text_value(text, hl_unsigned(counts->samples[at]), 0);
        hl_buffer_format(text, " %s", hl_class_columns[at].heading);
        separator = ", ";
    }
    hl_buffer_add_text(text, *separator ? "." : "none.");
}

static void add_and_free_table(struct hl_output *output, struct hl_table *table)
{
    if (table && !table->failed)
        hl_text_rows(output, table, 0, INDENT);
    else
        output->text.failed = true;
    hl_table_free(table);
}

static void add_offsets(struct hl_output *output, const struct hl_line_offsets *offsets)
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
    for (size_t at = 0; at < offsets->count; at++) {
        const struct hl_line_offset *row = &offsets->items[at];
        hl_table_add(shown, hl_unsigned(row->offset), hl_unsigned_unless_zero(row->size),
                     hl_text(row->field), hl_real(row->percent), hl_text(row->writers),
                     hl_text(row->readers), hl_text(row->nodes), hl_text(row->code));
    }
    add_and_free_table(output, shown);
}

static void add_line(struct hl_output *output, const struct hl_contended_line *line, size_t number,
                     struct hl_buffer *text)
{
    hl_buffer_format(text, "%zu. %s: %s", number,
                     line->verdict == HL_BOTH_KINDS_OF_SHARING
                         ? "both false and true sharing"
                         : hl_sharing_verdict_name(line->verdict),
                     line->data);
    hl_buffer_add_char(&output->text, '\n');
    hl_text_heading(output, hl_buffer_string(text), 0);
    text->size = 0;

    hl_buffer_format(text, "Line 0x%" PRIx64 " takes ", line->address);
    hl_text_value(text, hl_real(line->percent), HL_COLUMN_PERCENT);
    hl_buffer_format(text, ". Evidence: %s. Samples: ", line->evidence);
    add_counts(text, &line->counts);
    if (line->note)
        hl_buffer_format(text, " Note: %s.", line->note);
    add_paragraph(output, text, INDENT);
    hl_buffer_add_char(&output->text, '\n');
    add_offsets(output, &line->offsets);
    hl_buffer_add_char(&output->text, '\n');
    hl_text_paragraph(output, line->remedy, INDENT);
}

static void add_matrix(struct hl_output *output, const struct hl_sharing_matrix *matrix,
                       struct hl_buffer *text)
{
    size_t count = HL_MIN(matrix->threads.count, MOST_THREADS_SHOWN);
    size_t more = matrix->threads.count - count + matrix->threads_left_out;
    hl_buffer_add_char(&output->text, '\n');
    hl_text_heading(output, "Who shares with whom", 0);
    hl_buffer_add_text(text, "The share that a row's thread spent on lines that it contends for "
                             "with a column's.");
    if (more > 0)
        hl_buffer_format(text, " %zu more threads are not shown.", more);
    add_paragraph(output, text, INDENT);
    hl_buffer_add_char(&output->text, '\n');

    struct hl_table *shown =
        hl_table_new(&(struct hl_column){"Thread", NULL, HL_COLUMN_ELASTIC}, 1);
    char tids[MOST_THREADS_SHOWN][sizeof("4294967295")];
    for (size_t at = 0; at < count; at++) {
        snprintf(tids[at], sizeof(tids[at]), "%" PRIu32, matrix->threads.items[at].tid);
        hl_table_add_column(shown, (struct hl_column){tids[at], NULL, HL_COLUMN_PERCENT});
    }
    for (size_t row = 0; row < count; row++) {
        hl_buffer_format(text, "%s/%s", matrix->threads.items[row].name, tids[row]);
        struct hl_value values[1 + MOST_THREADS_SHOWN] = {hl_text(hl_buffer_string(text))};
        for (size_t column = 0; column < count; column++) {
            const struct hl_sharing_cell *cell = hl_sharing_cell(matrix, row, column);
            values[1 + column] = cell->lines ? hl_real(cell->percent) : HL_NULL;
        }
        hl_table_add_row(shown, values, 1 + count);
        text->size = 0;
    }
    output->text.failed |= text->failed;
    add_and_free_table(output, shown);
}

void hl_render_sharing(struct hl_output *output, const struct hl_sharing *sharing)
{
    struct hl_buffer text = {0};
    hl_text_heading(output, sharing->finding, 0);
    hl_buffer_add_text(&text, "All samples: ");
    add_counts(&text, &sharing->found->counts.classes);
    add_paragraph(output, &text, 0);
    for (size_t at = 0; at < sharing->lines.count && hl_output_drain(output); at++)
        add_line(output, &sharing->lines.items[at], at + 1, &text);
    if (sharing->line_count > sharing->lines.count)
        hl_buffer_format(&output->text, "\n... and %zu more (--top N shows N lines)\n",
                         sharing->line_count - sharing->lines.count);
    if (sharing->matrix.threads.count > 0)
        add_matrix(output, &sharing->matrix, &text);
    hl_buffer_free(&text);
}
