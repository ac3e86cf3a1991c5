#include "print/csv.h"

#include "print/escape.h"
#include "print/json.h"
#include "print/rows.h"

static void add_detail(struct hl_buffer *out, struct hl_value detail)
{
    struct hl_buffer json = {0};
    hl_json_value(&json, detail);
    hl_escape_csv(out, hl_buffer_string(&json));
    out->failed |= json.failed;
    hl_buffer_free(&json);
}

void hl_csv_value(struct hl_buffer *out, struct hl_value value)
{
    switch (value.kind) {
    case HL_VALUE_NULL:
        break;
    case HL_VALUE_HEX:
        hl_buffer_add_text(out, "0x");
        hl_buffer_add_hex(out, value.number, 0);
        break;
    case HL_VALUE_TEXT:
        hl_escape_csv(out, value.text);
        break;
    case HL_VALUE_TABLE:
        add_detail(out, value);
        break;
    default:
        hl_json_value(out, value);
        break;
    }
}

static void end_field(struct hl_buffer *out, const struct hl_table *table, size_t column)
{
    hl_buffer_add_char(out, column + 1 < table->columns.count ? ',' : '\n');
}

void hl_csv_header(struct hl_output *output, const struct hl_table *table)
{
    for (size_t column = 0; column < table->columns.count; column++) {
        hl_escape_csv(&output->text, table->columns.items[column].key);
        end_field(&output->text, table, column);
    }
}

void hl_csv_rows(struct hl_output *output, const struct hl_table *table, size_t top)
{
    for (struct hl_rows rows = {table, top}; hl_rows_next(&rows) && hl_output_drain(output);) {
        for (size_t column = 0; column < table->columns.count; column++) {
            hl_csv_value(&output->text, hl_table_row(table, rows.row)[column]);
            end_field(&output->text, table, column);
        }
    }
}
