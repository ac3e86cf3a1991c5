#include "print/rows.h"

static size_t end_of_group(const struct hl_table *table, size_t start)
{
    size_t end = table->row_count;
    for (size_t column = 0; column < table->columns.count; column++) {
        if (!(table->columns.items[column].style & HL_COLUMN_GROUP))
            continue;
        struct hl_value value = hl_table_row(table, start)[column];
        size_t row = start + 1;
        while (row < end && hl_value_equal(hl_table_row(table, row)[column], value))
            row++;
        end = row;
    }
    return end;
}

bool hl_rows_next(struct hl_rows *rows)
{
    if (rows->next >= rows->table->row_count)
        return false;
    rows->row = rows->next++;
    rows->starts_group = rows->row == rows->group_end;
    if (rows->starts_group) {
        rows->group_start = rows->row;
        rows->group_end = end_of_group(rows->table, rows->row);
    }
    bool at_limit = rows->next - rows->group_start == rows->top;
    rows->left_out_after = at_limit ? rows->group_end - rows->next : 0;
    rows->next += rows->left_out_after;
    return true;
}
