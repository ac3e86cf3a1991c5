#include "browse/event_rows.h"
#include "browse/listing.h"

static const struct hl_column columns[] = {
    {"name"},        {"libpfm"},  {"aliases"}, {"pmu"},        {"topic"},     {"terms"}, {"source"},
    {"description"}, {"details"}, {"precise"}, {"deprecated"}, {"available"}, {"note"},
};

void hl_event_rows_add(struct hl_event_rows *rows, struct hl_event_row row)
{
    const char *const texts[] = {row.name,  row.libpfm,      row.aliases, row.pmu,
                                 row.topic, row.description, row.details};
    row.arrival = rows->list.count;
    if (hl_query_matches(rows->query, texts, HL_COUNT(texts)) && !hl_array_push(&rows->list, row))
        rows->failed = true;
}

const char *hl_event_rows_keep(struct hl_event_rows *rows, struct hl_buffer *text)
{
    const char *copy = hl_arena_substring(&rows->arena, hl_buffer_string(text), text->size);
    rows->failed |= !copy || text->failed;
    text->size = 0;
    return copy ? copy : "";
}

/* What every machine has comes first, and then the topics by name. */
static int compare_rows(const void *left_row, const void *right_row)
{
    const struct hl_event_row *left = left_row;
    const struct hl_event_row *right = right_row;
    if (left->is_generic != right->is_generic)
        return left->is_generic ? -1 : 1;
    int order = left->topic == right->topic ? 0 : strcmp(left->topic, right->topic);
    return order != 0 ? order : HL_COMPARE(left->arrival, right->arrival);
}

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

struct hl_table *hl_list_events(const struct hl_query *query, struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (!table)
        return hl_table_finish(table, error);

    struct hl_event_rows rows = {.query = query};
    hl_add_catalog_events(&rows);
    hl_add_kernel_events(&rows, &table->warnings);
    hl_array_sort(&rows.list, compare_rows);
    table->failed |=
        rows.failed || !hl_array_reserve(&table->cells, rows.list.count * HL_COUNT(columns));
    for (size_t i = 0; i < rows.list.count; i++)
        add_row(table, &rows.list.items[i]);
    hl_query_add_facts(query, table);
    hl_array_free(&rows.list);
    hl_arena_free(&rows.arena);
    return hl_table_finish(table, error);
}
