#include "analysis/layout/table.h"

#include "analysis/scan/summary.h"

static const struct hl_column field_columns[] = {
    {"type"},       {"field"},      {"offset"}, {"size"},    {"percent"}, {"used"},
    {"new_offset"}, {"field_type"}, {"read"},   {"written"}, {"readers"}, {"writers"},
    {"bit_offset"}, {"bits"},       {"within"}, {"cold"},    {"members"},
};

static size_t end_of_members(const struct hl_type_layout *layout, size_t row)
{
    size_t end = row + 1;
    while (end < layout->row_count && layout->rows[end].depth > layout->rows[row].depth)
        end++;
    return end;
}

static void add_rows(struct hl_table *table, const struct hl_type_layout *layout, size_t first,
                     size_t end, const char *within);

static struct hl_value members_of(const struct hl_type_layout *layout, size_t row, size_t end)
{
    if (end == row + 1)
        return HL_NULL;
    struct hl_table *members = hl_table_new(field_columns, HL_COUNT(field_columns));
    add_rows(members, layout, row + 1, end, NULL);
    return hl_detail(members);
}

static void add_rows(struct hl_table *table, const struct hl_type_layout *layout, size_t first,
                     size_t end, const char *within)
{
    for (size_t at = first, next; at < end; at = next) {
        const struct hl_layout_row *row = &layout->rows[at];
        const struct hl_member *member = row->member;
        next = end_of_members(layout, at);
        if (row->kind == HL_LAYOUT_GROUP) {
            add_rows(table, layout, at + 1, next, member->type->name);
            continue;
        }
        bool is_bit_field = member && member->bits;
        hl_table_add(table, hl_text(layout->type->name), hl_text(row->name),
                     hl_unsigned(row->offset), hl_unsigned(row->size), hl_real(row->percent),
                     hl_boolean(row->is_used), member ? hl_unsigned(row->new_offset) : HL_NULL,
                     hl_text(member ? member->type->name : NULL), hl_boolean(row->is_read),
                     hl_boolean(row->is_written), hl_unsigned(row->readers),
                     hl_unsigned(row->writers),
                     is_bit_field ? hl_unsigned(member->first_bit) : HL_NULL,
                     is_bit_field ? hl_unsigned(member->bits) : HL_NULL, hl_text(within),
                     hl_boolean(row->is_cold), members_of(layout, at, next));
    }
}

static struct hl_table *types_table(const struct hl_layouts *layouts)
{
    static const struct hl_column columns[] = {
        {"type"},        {"size"},       {"alignment"}, {"samples"}, {"percent"},
        {"first_start"}, {"start_step"}, {"lines"},     {"finding"}, {"caution"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < layouts->types.count; at++) {
        const struct hl_type_layout *layout = &layouts->types.items[at];
        hl_table_add(table, hl_text(layout->type->name), hl_unsigned(layout->type->size),
                     hl_unsigned(layout->type->alignment), hl_unsigned(layout->samples),
                     hl_real(layout->percent),
                     layout->knows_starts ? hl_unsigned(layout->first_start) : HL_NULL,
                     layout->knows_starts ? hl_unsigned(layout->start_step) : HL_NULL,
                     layout->lines > 0 ? hl_real(layout->lines) : HL_NULL, hl_text(layout->finding),
                     hl_text(layout->caution));
    }
    return table;
}

static struct hl_table *advice_table(const struct hl_layouts *layouts)
{
    static const struct hl_column columns[] = {
        {"kind"}, {"type"},         {"percent"},     {"text"},
        {"size"}, {"lines_before"}, {"lines_after"}, {"declaration"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t number = 0; number < layouts->types.count; number++) {
        const struct hl_type_layout *layout = &layouts->types.items[number];
        for (size_t at = 0; at < layout->advice_count; at++) {
            const struct hl_layout_advice *advice = &layout->advice[at];
            hl_table_add(table, hl_text(advice->kind), hl_text(layout->type->name),
                         hl_real(layout->percent), hl_text(advice->text), hl_unsigned(advice->size),
                         hl_real(advice->lines_before), hl_real(advice->lines_after),
                         hl_text(advice->declaration));
        }
    }
    return table;
}

struct hl_table *hl_layouts_table(const struct hl_layouts *layouts, struct hl_error *error)
{
    const struct hl_scan *scan = layouts->collector.scan;
    if (layouts->options.type && layouts->types.count == 0) {
        hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION,
                     "no struct, class or union is called '%s' in the debug information of the "
                     "recorded programs; 'hwlens report -s type' lists the sampled types",
                     layouts->options.type);
        return NULL;
    }
    struct hl_table *table = hl_table_new(field_columns, HL_COUNT(field_columns));
    for (size_t at = 0; at < layouts->types.count; at++)
        add_rows(table, &layouts->types.items[at], 0, layouts->types.items[at].row_count, NULL);
    bool has_event = layouts->event < scan->totals.event_count;
    const struct hl_fact facts[] = {
        {{"event"},
         hl_text(has_event ? hl_session_event_name(scan->session, layouts->event) : NULL)},
        {{"line_size"}, hl_unsigned(layouts->line_size)},
        {{"types"}, hl_detail(types_table(layouts))},
        {{"advice"}, hl_detail(advice_table(layouts))},
    };
    for (size_t at = 0; at < HL_COUNT(facts); at++)
        hl_table_add_fact(table, facts[at].column, facts[at].value);
    if (table && layouts->types.count == 0)
        hl_warn(&table->warnings, "no sample fell on a struct or class with debug information; "
                                  "'hwlens report -s evidence' tells why");
    return hl_finish_result(table, scan, HL_MATCHED_SAMPLES, error);
}
