#include "browse/event_rows.h"

static const struct hl_column columns[] = {
    {"name"},        {"libpfm"},  {"aliases"}, {"pmu"},        {"topic"},     {"terms"}, {"source"},
    {"description"}, {"details"}, {"precise"}, {"deprecated"}, {"available"}, {"note"},
};

static void add_row(struct hl_table *table, const struct hl_event_row *row)
{
    /* Most tables do not say whether an event can be sampled precisely. */
    struct hl_value precise = row->flags & HL_CATALOG_PRECISE ? hl_boolean(true) : HL_NULL;
    hl_table_add(table, hl_text(row->name), hl_text_unless_empty(row->libpfm),
                 hl_text_unless_empty(row->aliases), hl_text(row->pmu), hl_text(row->topic),
                 hl_text_unless_empty(row->terms), hl_text(row->source),
                 hl_text_unless_empty(row->description), hl_text_unless_empty(row->details),
                 precise, hl_boolean(row->flags & HL_CATALOG_DEPRECATED),
                 hl_boolean(!row->obstacle), hl_text(row->obstacle));
}

void hl_event_rows_add(struct hl_event_rows *rows, struct hl_event_row row)
{
    const char *const texts[] = {row.name,  row.libpfm,      row.aliases, row.pmu,
                                 row.topic, row.description, row.details};
    if (!hl_query_matches(rows->query, texts, HL_COUNT(texts)))
        return;
    struct hl_event_place place = {row.topic, rows->places.count, row.is_generic};
    rows->table->failed |= !hl_array_push(&rows->places, place);
    add_row(rows->table, &row);
}

const char *hl_event_rows_keep(struct hl_event_rows *rows, struct hl_buffer *text)
{
    const char *copy = hl_arena_substring(&rows->table->arena, hl_buffer_string(text), text->size);
    rows->table->failed |= !copy || text->failed;
    text->size = 0;
    return copy ? copy : "";
}

/* What every machine has comes first, and then the topics by name. */
static int compare_places(const void *left_place, const void *right_place)
{
    const struct hl_event_place *left = left_place;
    const struct hl_event_place *right = right_place;
    if (left->is_generic != right->is_generic)
        return left->is_generic ? -1 : 1;
    int order = left->topic == right->topic ? 0 : strcmp(left->topic, right->topic);
    return order != 0 ? order : HL_COMPARE(left->arrival, right->arrival);
}

/* Puts the table's rows in the order of `places`, by following each cycle of the permutation. */
static void reorder(struct hl_table *table, struct hl_event_place *places)
{
    struct hl_value(*rows)[HL_COUNT(columns)] = (void *)table->cells.items;
    struct hl_value first[HL_COUNT(columns)];
    for (size_t start = 0; start < table->row_count; start++) {
        memcpy(first, rows[start], sizeof(first));
        for (size_t to = start, from; (from = places[to].arrival) != to; to = from) {
            memcpy(rows[to], from == start ? first : rows[from], sizeof(first));
            places[to].arrival = to;
        }
    }
}

struct hl_event_rows hl_event_rows_make(const struct hl_query *query)
{
    struct hl_event_rows rows = {.query = query, .table = hl_table_new(columns, HL_COUNT(columns))};
    if (rows.table)
        rows.table->borrows_text = true;
    return rows;
}

void hl_event_rows_finish(struct hl_event_rows *rows)
{
    hl_array_sort(&rows->places, compare_places);
    if (!rows->table->failed)
        reorder(rows->table, rows->places.items);
    hl_array_free(&rows->places);
}
