#include "print/text_table.h"

#include "print/escape.h"
#include "print/rows.h"

enum {
    GAP = 2,
    DETAIL_INDENT = 4,
    NARROWEST_ELASTIC = 20,
    WIDEST_PADDED = 80,
    LONGEST_KEPT_END = 40
};

struct column_layout {
    size_t width;
    uint64_t largest;
    bool shown;
    bool has_values;
    bool has_numbers; /* these align to the right */
    bool has_details;
};

struct layout {
    struct hl_output *output;
    const struct hl_table *table;
    size_t indent;
    struct column_layout *columns;
    struct hl_buffer cell;
};

static size_t format_cell(struct layout *layout, struct hl_value value, size_t column)
{
    layout->cell.size = 0;
    hl_text_value(&layout->cell, value, layout->table->columns.items[column].style);
    return hl_text_width(layout->cell.data, layout->cell.size);
}

/* Of whole numbers only the largest needs formatting, and plain text needs none. */
static size_t width_of(struct layout *layout, struct hl_value value, size_t index)
{
    struct column_layout *column = &layout->columns[index];
    if (value.kind == HL_VALUE_UNSIGNED &&
        !(layout->table->columns.items[index].style & HL_COLUMN_ROUGH_BYTES)) {
        if (value.number < column->largest)
            return 0;
        column->largest = value.number;
    } else if (value.kind == HL_VALUE_TEXT) {
        struct hl_span text = hl_span_of(value.text);
        if (hl_printable_length(text) == text.length)
            return text.length;
    }
    return format_cell(layout, value, index);
}

static void measure_cell(struct layout *layout, struct hl_value value, size_t index)
{
    struct column_layout *column = &layout->columns[index];
    size_t width = width_of(layout, value, index);
    column->width = HL_MAX(column->width, width);
    column->has_values |= value.kind != HL_VALUE_NULL;
    column->has_details |= value.kind == HL_VALUE_TABLE;
    column->has_numbers |= value.kind == HL_VALUE_UNSIGNED || value.kind == HL_VALUE_SIGNED ||
                           value.kind == HL_VALUE_REAL;
}

static bool is_in_rows(const struct hl_column *column)
{
    return !(column->style & (HL_COLUMN_DATA_ONLY | HL_COLUMN_GROUP));
}

static void measure(struct layout *layout, size_t top)
{
    const struct hl_table *table = layout->table;
    for (struct hl_rows rows = {table, top}; hl_rows_next(&rows);) {
        for (size_t index = 0; index < table->columns.count; index++) {
            if (is_in_rows(&table->columns.items[index]))
                measure_cell(layout, hl_table_row(table, rows.row)[index], index);
        }
    }
    for (size_t index = 0; index < table->columns.count; index++) {
        const struct hl_column *column = &table->columns.items[index];
        struct column_layout *measured = &layout->columns[index];
        size_t heading = format_cell(layout, hl_text(column->heading), index);
        measured->width = HL_MAX(measured->width, heading);
        measured->shown = is_in_rows(column) && !measured->has_details &&
                          (measured->has_values || !(column->style & HL_COLUMN_OPTIONAL));
        /* One enormous name overflows its own line rather than widening all the others. */
        if (layout->output->width == 0)
            measured->width = HL_MIN(measured->width, WIDEST_PADDED);
    }
}

static bool is_elastic(const struct layout *layout, size_t column)
{
    return layout->output->width > 0 &&
           (layout->table->columns.items[column].style & HL_COLUMN_ELASTIC);
}

/* Narrows the widest elastic column, again and again, until a line fits the terminal. */
static void fit_terminal(struct layout *layout)
{
    for (;;) {
        size_t total = layout->indent;
        struct column_layout *widest = NULL;
        for (size_t index = 0; index < layout->table->columns.count; index++) {
            struct column_layout *column = &layout->columns[index];
            if (!column->shown)
                continue;
            total += column->width + GAP;
            if (is_elastic(layout, index) &&
                column->width > (widest ? widest->width : NARROWEST_ELASTIC))
                widest = column;
        }
        if (!widest || total <= layout->output->width + GAP)
            return;
        widest->width = HL_MIN(widest->width - 1, layout->output->width);
    }
}

/* Returns the width that is left, which a wide character at the cut makes one less. */
static size_t shorten(struct hl_buffer *cell, size_t width, bool keeps_end)
{
    static const char ellipsis[] = "...";
    char end[LONGEST_KEPT_END + 1] = "";
    width -= HL_MIN(width, strlen(ellipsis));
    /* No character is wider than its bytes are many. */
    size_t kept = keeps_end ? HL_MIN(width / 2, LONGEST_KEPT_END) : 0;
    while (kept > 0 && (cell->data[cell->size - kept] & 0xc0) == 0x80)
        kept--;
    memcpy(end, cell->data + cell->size - kept, kept);
    cell->size = hl_text_fitting(cell->data, cell->size, width - kept);
    hl_buffer_format(cell, "%s%s", ellipsis, end);
    return hl_text_width(cell->data, cell->size);
}

/* `pending` is the space owed before the next text, so that no line ends in spaces. */
static void add_cell(struct layout *layout, struct hl_value value, size_t index, size_t *pending)
{
    const struct column_layout *column = &layout->columns[index];
    if (!column->shown)
        return;
    bool is_blank = value.kind == HL_VALUE_NULL && !column->has_numbers &&
                    (layout->table->columns.items[index].style & HL_COLUMN_OPTIONAL);
    size_t width = format_cell(layout, is_blank ? hl_text("") : value, index);
    if (width > column->width && is_elastic(layout, index))
        width = shorten(&layout->cell, column->width,
                        layout->table->columns.items[index].style & HL_COLUMN_KEEPS_END);
    size_t padding = column->width > width ? column->width - width : 0;

    *pending += column->has_numbers ? padding : 0;
    if (width > 0) {
        hl_buffer_repeat(&layout->output->text, ' ', *pending);
        hl_buffer_add(&layout->output->text, layout->cell.data, layout->cell.size);
        *pending = 0;
    }
    *pending += (column->has_numbers ? 0 : padding) + GAP;
}

static void add_headings(struct layout *layout)
{
    size_t pending = layout->indent;
    hl_text_bold(layout->output, true);
    for (size_t column = 0; column < layout->table->columns.count; column++)
        add_cell(layout, hl_text(layout->table->columns.items[column].heading), column, &pending);
    hl_text_bold(layout->output, false);
    hl_buffer_add_char(&layout->output->text, '\n');
}

static void add_group_title(struct layout *layout, size_t row)
{
    const struct hl_table *table = layout->table;
    layout->cell.size = 0;
    for (size_t column = 0; column < table->columns.count; column++) {
        unsigned style = table->columns.items[column].style;
        struct hl_value value = hl_table_row(table, row)[column];
        if (!(style & HL_COLUMN_GROUP) || (style & HL_COLUMN_DATA_ONLY) ||
            value.kind == HL_VALUE_NULL)
            continue;
        if (layout->cell.size > 0)
            hl_buffer_repeat(&layout->cell, ' ', GAP);
        hl_text_value(&layout->cell, value, style);
    }
    if (layout->cell.size > 0)
        hl_text_heading(layout->output, hl_buffer_string(&layout->cell), layout->indent);
}

static void add_row(struct layout *layout, size_t row)
{
    const struct hl_value *values = hl_table_row(layout->table, row);
    size_t pending = layout->indent;
    for (size_t column = 0; column < layout->table->columns.count; column++)
        add_cell(layout, values[column], column, &pending);
    hl_buffer_add_char(&layout->output->text, '\n');

    for (size_t column = 0; column < layout->table->columns.count; column++) {
        if (layout->columns[column].has_details && values[column].kind == HL_VALUE_TABLE)
            hl_text_table(layout->output, values[column].table, 0, layout->indent + DETAIL_INDENT);
    }
}

static void add_left_out(struct layout *layout, size_t count)
{
    struct hl_buffer *out = &layout->output->text;
    hl_buffer_repeat(out, ' ', layout->indent);
    hl_buffer_add_text(out, "... and ");
    hl_text_value(out, hl_unsigned(count), 0);
    hl_buffer_add_text(out, " more (--top N shows N rows)\n");
}

void hl_text_rows(struct hl_output *output, const struct hl_table *table, size_t top, size_t indent)
{
    if (table->row_count == 0)
        return;
    struct layout layout = {output, table, indent,
                            calloc(table->columns.count, sizeof(struct column_layout))};
    if (!layout.columns) {
        output->text.failed = true;
        return;
    }
    measure(&layout, top);
    fit_terminal(&layout);

    for (struct hl_rows rows = {table, top}; hl_rows_next(&rows) && hl_output_drain(output);) {
        if (rows.starts_group) {
            if (rows.row > 0)
                hl_buffer_add_char(&output->text, '\n');
            add_group_title(&layout, rows.row);
            add_headings(&layout);
        }
        add_row(&layout, rows.row);
        if (rows.left_out_after > 0)
            add_left_out(&layout, rows.left_out_after);
    }
    output->text.failed |= layout.cell.failed;
    hl_buffer_free(&layout.cell);
    free(layout.columns);
}

static bool is_line(const struct hl_fact *fact)
{
    unsigned style = fact->column.style;
    return !(style & HL_COLUMN_DATA_ONLY) && fact->value.kind != HL_VALUE_TABLE &&
           !((style & HL_COLUMN_OPTIONAL) && fact->value.kind == HL_VALUE_NULL);
}

static size_t label_width(const struct hl_fact *fact)
{
    return hl_text_width(fact->column.heading, strlen(fact->column.heading));
}

static size_t widest_label(const struct hl_table *table)
{
    size_t widest = 0;
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (is_line(fact))
            widest = HL_MAX(widest, label_width(fact));
    }
    return widest;
}

bool hl_text_has_facts(const struct hl_table *table)
{
    return widest_label(table) > 0;
}

bool hl_text_facts(struct hl_output *output, const struct hl_table *table, size_t indent)
{
    struct hl_buffer *out = &output->text;
    size_t widest = widest_label(table);
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (!is_line(fact))
            continue;
        hl_buffer_repeat(out, ' ', indent);
        hl_escape_terminal(out, fact->column.heading);
        hl_buffer_repeat(out, ' ', widest - label_width(fact) + 2);
        hl_text_value(out, fact->value, fact->column.style);
        hl_buffer_add_char(out, '\n');
    }
    return widest > 0;
}

void hl_text_table(struct hl_output *output, const struct hl_table *table, size_t top,
                   size_t indent)
{
    bool needs_gap = hl_text_facts(output, table, indent);
    if (table->row_count > 0) {
        if (needs_gap)
            hl_buffer_add_char(&output->text, '\n');
        hl_text_rows(output, table, top, indent);
        needs_gap = true;
    }
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (fact->value.kind != HL_VALUE_TABLE || (fact->column.style & HL_COLUMN_DATA_ONLY) ||
            fact->value.table->row_count + fact->value.table->facts.count == 0)
            continue;
        if (needs_gap)
            hl_buffer_add_char(&output->text, '\n');
        hl_text_heading(output, fact->column.heading, indent);
        hl_text_table(output, fact->value.table, top, indent + 2);
        needs_gap = true;
    }
}
