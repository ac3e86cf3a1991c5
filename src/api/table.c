/* A struct hwlens_table is a struct hl_table under a name that hides it. */
#include <math.h>

#include "api/boundary.h"
#include "base/text.h"
#include "print/escape.h"
#include "print/table.h"

static const struct hl_table *inside(const struct hwlens_table *table)
{
    return (const struct hl_table *)table;
}

static struct hl_value value_at(const struct hwlens_table *table, size_t row, const char *key)
{
    if (!table || !key)
        return HL_NULL;
    if (row == HWLENS_FACTS)
        return hl_table_fact(inside(table), key);
    return row < inside(table)->row_count ? hl_table_get(inside(table), row, key) : HL_NULL;
}

size_t hwlens_table_rows(const struct hwlens_table *table)
{
    return table ? inside(table)->row_count : 0;
}

const char *hwlens_table_key(const struct hwlens_table *table, size_t index)
{
    return table && index < inside(table)->columns.count ? inside(table)->columns.items[index].key
                                                         : NULL;
}

const char *hwlens_table_warning(const struct hwlens_table *table, size_t index)
{
    return table && index < hl_warnings_count(&inside(table)->warnings)
               ? hl_warnings_at(&inside(table)->warnings, index)
               : NULL;
}

const char *hwlens_table_text(const struct hwlens_table *table, size_t row, const char *key)
{
    struct hl_value value = value_at(table, row, key);
    return value.kind == HL_VALUE_TEXT ? value.text : NULL;
}

const struct hwlens_table *hwlens_table_detail(const struct hwlens_table *table, size_t row,
                                               const char *key)
{
    struct hl_value value = value_at(table, row, key);
    return value.kind == HL_VALUE_TABLE ? (const struct hwlens_table *)value.table : NULL;
}

double hwlens_table_number(const struct hwlens_table *table, size_t row, const char *key)
{
    struct hl_value value = value_at(table, row, key);
    switch (value.kind) {
    case HL_VALUE_BOOLEAN:
        return value.boolean;
    case HL_VALUE_UNSIGNED:
    case HL_VALUE_HEX:
        return (double)value.number;
    case HL_VALUE_SIGNED:
        return (double)value.signed_number;
    case HL_VALUE_REAL:
        return value.real;
    default:
        return NAN;
    }
}

int hwlens_table_integer(const struct hwlens_table *table, size_t row, const char *key,
                         uint64_t *value)
{
    if (!table || !key || !value)
        return HWLENS_ERROR_USAGE;
    struct hl_value found = value_at(table, row, key);
    if (found.kind != HL_VALUE_UNSIGNED && found.kind != HL_VALUE_HEX)
        return HWLENS_ERROR_NOT_FOUND;
    *value = found.number;
    return HWLENS_OK;
}

static bool find_format(const char *name, enum hl_format *format, struct hl_error *cause)
{
    static const char *const names[] = {
        [HL_FORMAT_TEXT] = "text", [HL_FORMAT_JSON] = "json", [HL_FORMAT_CSV] = "csv"};
    for (size_t at = 0; at < HL_COUNT(names); at++) {
        *format = (enum hl_format)at;
        if (!name || hl_equal_ignoring_case(name, names[at]))
            return true;
    }
    return hl_fail(cause, HL_ERROR_USAGE, "the format '%.40s' is not text, json or csv", name);
}

static bool print(const struct hl_table *table, FILE *stream, enum hl_format format,
                  struct hl_error *cause)
{
    struct hl_output output = {.descriptor = -1};
    struct hl_buffer *text = &output.text;
    hl_render_table(&output, table, format, 0);
    for (size_t at = 0; format == HL_FORMAT_TEXT && at < hl_warnings_count(&table->warnings);
         at++) {
        hl_buffer_add_text(text, "warning: ");
        hl_escape_terminal(text, hl_warnings_at(&table->warnings, at));
        hl_buffer_add_char(text, '\n');
    }
    bool printed = text->failed
                       ? hl_fail_memory(cause)
                       : (fwrite(hl_buffer_string(text), 1, text->size, stream) == text->size &&
                          fflush(stream) == 0) ||
                             hl_fail_errno(cause, "cannot print the table");
    hl_buffer_free(text);
    return printed;
}

int hwlens_table_print(const struct hwlens_table *table, FILE *stream, const char *format,
                       struct hwlens_error *error)
{
    struct hl_error cause;
    enum hl_format chosen;
    return hl_api_require(table, "table", &cause) && hl_api_require(stream, "stream", &cause) &&
                   find_format(format, &chosen, &cause) &&
                   print(inside(table), stream, chosen, &cause)
               ? HWLENS_OK
               : hl_api_fail(error, &cause);
}

void hwlens_table_free(struct hwlens_table *table)
{
    hl_table_free((struct hl_table *)table);
}
