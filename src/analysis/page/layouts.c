#include "analysis/page/layouts.h"

#include <limits.h>

#include "analysis/page/parts.h"
#include "base/text.h"
#include "symbols/typing/parts.h"

static size_t type_count(const struct hl_layouts *layouts, size_t event)
{
    return layouts && layouts->event == event ? layouts->types.count : 0;
}

/* Of a bit field, only the bytes that it touches. */
static uint64_t size_of(const struct hl_layout_row *row)
{
    return row->member->bits ? row->member->size : row->size;
}

/* The members of members are left to the list of an object's fields. */
static struct hl_table *members_table(const struct hl_type_layout *layout)
{
    static const struct hl_column columns[] = {
        {"name"}, {"type"},    {"offset"},  {"size"},    {"new_offset"}, {"percent"},
        {"read"}, {"written"}, {"readers"}, {"writers"}, {"cold"},       {"split_offset"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    unsigned field_depth = UINT_MAX;
    size_t count = 0;
    for (size_t at = 0; at < layout->row_count; at++) {
        const struct hl_layout_row *row = &layout->rows[at];
        if (row->depth > field_depth)
            continue;
        field_depth = row->kind == HL_LAYOUT_FIELD ? row->depth : UINT_MAX;
        if (row->kind != HL_LAYOUT_FIELD)
            continue;
        count++;
        hl_table_add(table, hl_text(row->name),
                     hl_text(row->member->type ? row->member->type->name : NULL),
                     hl_unsigned(row->offset), hl_unsigned(size_of(row)),
                     row->new_offset == HL_NO_OFFSET ? HL_NULL : hl_unsigned(row->new_offset),
                     hl_real(row->percent), hl_boolean(row->is_read), hl_boolean(row->is_written),
                     hl_unsigned_unless_zero(row->readers), hl_unsigned_unless_zero(row->writers),
                     hl_boolean(row->is_cold),
                     row->split_offset == HL_NO_OFFSET ? HL_NULL : hl_unsigned(row->split_offset));
    }
    return hl_page_list(table, count);
}

/* A row for each line, since the renderer escapes the ends of lines in any text. */
static struct hl_table *declaration_table(const char *declaration)
{
    struct hl_table *table = hl_table_new(&(struct hl_column){"text"}, 1);
    struct hl_buffer text = {0};
    size_t count = 0;
    for (struct hl_span rest = hl_span_of(declaration ? declaration : ""), line;
         hl_span_split(&rest, '\n', &line); count++) {
        text.size = 0;
        hl_buffer_add(&text, line.text, line.length);
        hl_table_add(table, hl_text(hl_buffer_string(&text)));
    }
    if (table)
        table->failed |= text.failed;
    hl_buffer_free(&text);
    return hl_page_list(table, count);
}

static struct hl_table *proposals_table(const struct hl_type_layout *layout)
{
    static const struct hl_column columns[] = {{"kind"},         {"sentence"},    {"size"},
                                               {"lines_before"}, {"lines_after"}, {"declaration"},
                                               {"cold_size"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < layout->advice_count; at++) {
        const struct hl_layout_advice *advice = &layout->advice[at];
        hl_table_add(table, hl_text(advice->kind), hl_text(advice->text), hl_unsigned(advice->size),
                     hl_real(advice->lines_before), hl_real(advice->lines_after),
                     hl_detail(declaration_table(advice->declaration)),
                     hl_unsigned_unless_zero(advice->cold_size));
    }
    return table;
}

struct hl_table *hl_page_layouts_table(const struct hl_layouts *layouts, size_t event)
{
    static const struct hl_column columns[] = {
        {"id"},           {"name"},    {"size"},    {"percent"}, {"first_start"}, {"start_step"},
        {"knows_starts"}, {"finding"}, {"caution"}, {"members"}, {"proposals"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    size_t count = type_count(layouts, event);
    for (size_t rank = 0; rank < count; rank++) {
        const struct hl_type_layout *layout = &layouts->types.items[rank];
        hl_table_add(table, hl_unsigned(rank), hl_text(layout->type->name),
                     hl_unsigned(layout->type->size), hl_real(layout->percent),
                     hl_unsigned(layout->first_start), hl_unsigned(layout->start_step),
                     hl_boolean(layout->knows_starts), hl_text(layout->finding),
                     hl_text(layout->caution), hl_detail(members_table(layout)),
                     hl_detail(proposals_table(layout)));
    }
    return hl_page_list(table, count > 0 ? count + layouts->left_out : 0);
}

struct hl_value hl_layout_rank(const struct hl_layouts *layouts, size_t event,
                               const struct hl_type *type)
{
    for (size_t rank = 0; type && rank < type_count(layouts, event); rank++) {
        if (hl_same_type(layouts->types.items[rank].type, type))
            return hl_unsigned(rank);
    }
    return HL_NULL;
}
