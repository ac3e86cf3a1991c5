#include "print/json.h"

#include "print/escape.h"
#include "print/rows.h"

static void add_detail(struct hl_buffer *out, const struct hl_table *table)
{
    hl_buffer_add_char(out, '[');
    for (size_t row = 0; row < table->row_count; row++) {
        if (row > 0)
            hl_buffer_add_text(out, ", ");
        hl_json_row(out, table, row);
    }
    hl_buffer_add_char(out, ']');
}

void hl_json_value(struct hl_buffer *out, struct hl_value value)
{
    switch (value.kind) {
    case HL_VALUE_NULL:
        hl_buffer_add_text(out, "null");
        break;
    case HL_VALUE_BOOLEAN:
        hl_buffer_add_text(out, value.boolean ? "true" : "false");
        break;
    case HL_VALUE_UNSIGNED:
        hl_buffer_add_decimal(out, value.number, 0);
        break;
    case HL_VALUE_SIGNED:
        hl_buffer_add_signed(out, value.signed_number);
        break;
    case HL_VALUE_REAL:
        hl_buffer_add_real(out, value.real);
        break;
    case HL_VALUE_HEX:
        hl_buffer_add_text(out, "\"0x");
        hl_buffer_add_hex(out, value.number, 0);
        hl_buffer_add_char(out, '"');
        break;
    case HL_VALUE_TEXT:
        hl_escape_json(out, value.text);
        break;
    case HL_VALUE_TABLE:
        add_detail(out, value.table);
        break;
    }
}

static void add_member(struct hl_buffer *out, const char *key, struct hl_value value)
{
    hl_escape_json(out, key);
    hl_buffer_add_text(out, ": ");
    hl_json_value(out, value);
}

void hl_json_row(struct hl_buffer *out, const struct hl_table *table, size_t row)
{
    hl_buffer_add_char(out, '{');
    for (size_t column = 0; column < table->columns.count; column++) {
        if (column > 0)
            hl_buffer_add_text(out, ", ");
        add_member(out, table->columns.items[column].key, hl_table_row(table, row)[column]);
    }
    hl_buffer_add_char(out, '}');
}

void hl_json_begin(struct hl_output *output)
{
    hl_buffer_add_text(&output->text, "{\"schema\": 1,\n \"rows\": [");
}

void hl_json_rows(struct hl_output *output, const struct hl_table *table, size_t top,
                  bool *has_rows)
{
    for (struct hl_rows rows = {table, top}; hl_rows_next(&rows) && hl_output_drain(output);) {
        hl_buffer_add_text(&output->text, *has_rows ? ",\n  " : "\n  ");
        hl_json_row(&output->text, table, rows.row);
        *has_rows = true;
    }
}

void hl_json_end(struct hl_output *output, const struct hl_table *summary, const char *member)
{
    struct hl_buffer *out = &output->text;
    hl_buffer_add_text(out, "\n ],\n ");
    for (size_t index = 0; index < summary->facts.count; index++) {
        add_member(out, summary->facts.items[index].column.key, summary->facts.items[index].value);
        hl_buffer_add_text(out, ",\n ");
    }
    if (member)
        hl_buffer_format(out, "%s,\n ", member);

    const struct hl_warnings *warnings = &summary->warnings;
    hl_buffer_add_text(out, "\"warnings\": [");
    for (size_t index = 0; index < hl_warnings_count(warnings); index++) {
        hl_buffer_add_text(out, index > 0 ? ",\n  " : "\n  ");
        hl_escape_json(out, hl_warnings_at(warnings, index));
    }
    if (warnings->dropped > 0)
        hl_buffer_format(out, "%s\n  \"%zu more warnings are not shown\"",
                         hl_warnings_count(warnings) > 0 ? "," : "", warnings->dropped);
    hl_buffer_add_text(out, "]}\n");
}
