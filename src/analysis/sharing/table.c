#include "analysis/sharing/table.h"

#include "analysis/scan/summary.h"

static struct hl_table *offsets_table(const struct hl_line_offsets *offsets)
{
    static const struct hl_column columns[] = {
        {"offset"},      {"size"},    {"field"},   {"data"},   {"percent"},
        {"samples"},     {"weight"},  {"loads"},   {"stores"}, {"local_hitm"},
        {"remote_hitm"}, {"readers"}, {"writers"}, {"code"},   {"nodes"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < offsets->count; at++) {
        const struct hl_line_offset *row = &offsets->items[at];
        hl_table_add(table, hl_unsigned(row->offset), hl_unsigned_unless_zero(row->size),
                     hl_text(row->field), hl_text(row->data), hl_real(row->percent),
                     hl_unsigned(row->samples), hl_unsigned(row->weight), hl_unsigned(row->loads),
                     hl_unsigned(row->stores), hl_unsigned(row->local_hitm),
                     hl_unsigned(row->remote_hitm), hl_text(row->readers), hl_text(row->writers),
                     hl_text(row->code), hl_text(row->nodes));
    }
    return table;
}

static const struct hl_column line_columns[] = {
    {"line"},    {"verdict"}, {"evidence"}, {"data"}, {"samples"},  {"weight"},
    {"percent"}, {"pid"},     {"remedy"},   {"note"}, {"accesses"},
};

static void fill_counts(struct hl_value *values, const struct hl_class_counts *counts)
{
    for (size_t at = 0; at < HL_CLASS_COUNT; at++)
        values[at] = hl_unsigned(counts->samples[at]);
}

static void add_line(struct hl_table *table, const struct hl_contended_line *line)
{
    struct hl_value values[HL_COUNT(line_columns) + HL_CLASS_COUNT] = {
        hl_hex(line->address),
        hl_text(hl_sharing_verdict_name(line->verdict)),
        hl_text(line->evidence),
        hl_text(line->data),
        hl_unsigned(line->samples),
        hl_unsigned(line->weight),
        hl_real(line->percent),
        line->pid == HL_NO_TASK ? HL_NULL : hl_unsigned(line->pid),
        hl_text(line->remedy),
        hl_text(line->note),
        hl_detail(offsets_table(&line->offsets)),
    };
    fill_counts(values + HL_COUNT(line_columns), &line->counts);
    hl_table_add_row(table, values, HL_COUNT(values));
}

static struct hl_table *totals_table(const struct hl_class_counts *totals)
{
    struct hl_value values[HL_CLASS_COUNT];
    struct hl_table *table = hl_table_new(hl_class_columns, HL_CLASS_COUNT);
    fill_counts(values, totals);
    hl_table_add_row(table, values, HL_CLASS_COUNT);
    return table;
}

static struct hl_table *matrix_table(const struct hl_sharing_matrix *matrix)
{
    static const struct hl_column columns[] = {{"tid"},        {"comm"},  {"other_tid"},
                                               {"other_comm"}, {"lines"}, {"percent"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    const struct hl_sharing_thread *threads = matrix->threads.items;
    for (size_t row = 0; row < matrix->threads.count; row++) {
        for (size_t column = 0; column < matrix->threads.count; column++) {
            const struct hl_sharing_cell *cell = hl_sharing_cell(matrix, row, column);
            if (cell->lines > 0)
                hl_table_add(table, hl_unsigned(threads[row].tid), hl_text(threads[row].name),
                             hl_unsigned(threads[column].tid), hl_text(threads[column].name),
                             hl_unsigned(cell->lines), hl_real(cell->percent));
        }
    }
    return table;
}

static void add_fact(struct hl_table *table, const char *key, struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){key}, value);
}

struct hl_table *hl_sharing_table(const struct hl_sharing *sharing, struct hl_error *error)
{
    const struct hl_line_uses *found = sharing->found;
    struct hl_table *table = hl_table_new(line_columns, HL_COUNT(line_columns));
    for (size_t at = 0; at < HL_CLASS_COUNT; at++)
        hl_table_add_column(table, hl_class_columns[at]);
    for (size_t at = 0; at < sharing->lines.count; at++)
        add_line(table, &sharing->lines.items[at]);
    add_fact(table, "finding", hl_text(sharing->finding));
    add_fact(table, "contended_lines",
             sharing->can_tell ? hl_unsigned(sharing->line_count) : HL_NULL);
    add_fact(table, "contended_percent", sharing->can_tell ? hl_real(sharing->percent) : HL_NULL);
    add_fact(table, "coverage_gap", hl_text(sharing->gap.cause));
    add_fact(table, "usable_samples", hl_unsigned(found->counts.selected_usable));
    add_fact(table, "line_size", hl_unsigned(found->line_size));
    add_fact(table, "totals", hl_detail(totals_table(&found->counts.classes)));
    add_fact(table, "matrix", hl_detail(matrix_table(&sharing->matrix)));
    add_fact(table, "threads_left_out", hl_unsigned(sharing->matrix.threads_left_out));
    hl_table_add_warnings(table, &sharing->warnings);
    return hl_finish_result(table, sharing->collector.scan, HL_UNMATCHED_TOO, error);
}
