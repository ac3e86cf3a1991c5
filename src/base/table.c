#include "base/table.h"

#include <math.h>
#include <string.h>

struct hl_table *hl_table_new(const struct hl_column *columns, size_t count)
{
    struct hl_table *table = calloc(1, sizeof(*table));
    for (size_t index = 0; index < count; index++)
        hl_table_add_column(table, columns[index]);
    return table;
}

static const char *keep_text(struct hl_table *table, const char *text)
{
    const char *copy = hl_arena_string(&table->arena, text);
    table->failed |= !copy;
    return copy ? copy : "";
}

static struct hl_column keep_column(struct hl_table *table, struct hl_column column)
{
    column.key = keep_text(table, column.key);
    column.heading = column.heading ? keep_text(table, column.heading) : column.key;
    return column;
}

static struct hl_value keep_detail(struct hl_table *table, struct hl_table *detail)
{
    if (table && detail && !detail->failed && hl_array_push(&table->details, detail))
        return hl_detail(detail);
    hl_table_free(detail);
    if (table)
        table->failed = true;
    return HL_NULL;
}

/* Takes ownership of whatever the value points to. */
static struct hl_value keep_value(struct hl_table *table, struct hl_value value)
{
    switch (value.kind) {
    case HL_VALUE_REAL:
        return isfinite(value.real) ? value : HL_NULL;
    case HL_VALUE_TEXT:
        return table && value.text ? hl_text(keep_text(table, value.text)) : HL_NULL;
    case HL_VALUE_TABLE:
        return keep_detail(table, value.table);
    default:
        return value;
    }
}

static struct hl_value keep_cell(struct hl_table *table, struct hl_value value)
{
    bool is_borrowed = value.kind == HL_VALUE_TEXT && value.text && table && table->borrows_text;
    return is_borrowed ? value : keep_value(table, value);
}

void hl_table_add_column(struct hl_table *table, struct hl_column column)
{
    if (table && !hl_array_push(&table->columns, keep_column(table, column)))
        table->failed = true;
}

void hl_table_add_row(struct hl_table *table, const struct hl_value *values, size_t count)
{
    size_t width = table ? table->columns.count : 0;
    if (width == 0 || !hl_array_reserve(&table->cells, width)) {
        if (table)
            table->failed = true;
        width = 0;
    }
    for (size_t column = 0; column < HL_MAX(count, width); column++) {
        struct hl_value value = column < count ? keep_cell(table, values[column]) : HL_NULL;
        if (column < width)
            table->cells.items[table->cells.count++] = value;
    }
    if (width > 0)
        table->row_count++;
}

void hl_table_set(struct hl_table *table, size_t row, size_t column, struct hl_value value)
{
    value = keep_value(table, value);
    if (table && row < table->row_count && column < table->columns.count)
        table->cells.items[row * table->columns.count + column] = value;
}

void hl_table_add_fact(struct hl_table *table, struct hl_column column, struct hl_value value)
{
    value = keep_value(table, value);
    if (table && !hl_array_push(&table->facts, (struct hl_fact){keep_column(table, column), value}))
        table->failed = true;
}

void hl_table_add_warnings(struct hl_table *table, const struct hl_warnings *warnings)
{
    if (table)
        hl_warnings_merge(&table->warnings, warnings);
}

void hl_table_copy_text(struct hl_table *table)
{
    if (!table || !table->borrows_text)
        return;
    table->borrows_text = false;
    for (size_t index = 0; index < table->cells.count; index++) {
        struct hl_value *cell = &table->cells.items[index];
        if (cell->kind == HL_VALUE_TEXT)
            cell->text = keep_text(table, cell->text);
    }
}

struct hl_table *hl_table_finish(struct hl_table *table, struct hl_error *error)
{
    if (table && !table->failed)
        return table;
    hl_table_free(table);
    hl_error_set_memory(error);
    return NULL;
}

struct hl_value hl_table_get(const struct hl_table *table, size_t row, const char *key)
{
    for (size_t column = 0; row < table->row_count && column < table->columns.count; column++) {
        if (strcmp(table->columns.items[column].key, key) == 0)
            return hl_table_row(table, row)[column];
    }
    return HL_NULL;
}

struct hl_value hl_table_fact(const struct hl_table *table, const char *key)
{
    for (size_t index = 0; index < table->facts.count; index++) {
        if (strcmp(table->facts.items[index].column.key, key) == 0)
            return table->facts.items[index].value;
    }
    return HL_NULL;
}

bool hl_value_equal(struct hl_value left, struct hl_value right)
{
    if (left.kind != right.kind)
        return false;
    switch (left.kind) {
    case HL_VALUE_NULL:
        return true;
    case HL_VALUE_BOOLEAN:
        return left.boolean == right.boolean;
    case HL_VALUE_REAL:
        return left.real == right.real;
    case HL_VALUE_TEXT:
        return strcmp(left.text, right.text) == 0;
    case HL_VALUE_TABLE:
        return left.table == right.table;
    default:
        return left.number == right.number;
    }
}

void hl_table_free(struct hl_table *table)
{
    if (!table)
        return;
    for (size_t index = 0; index < table->details.count; index++)
        hl_table_free(table->details.items[index]);
    hl_array_free(&table->details);
    hl_array_free(&table->columns);
    hl_array_free(&table->cells);
    hl_array_free(&table->facts);
    hl_warnings_free(&table->warnings);
    hl_arena_free(&table->arena);
    free(table);
}
