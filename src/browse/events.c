#include "browse/events.h"

#include "browse/catalog_events.h"
#include "browse/kernel_events.h"
#include "browse/libpfm_events.h"

struct hl_table *hl_list_events(const struct hl_query *query, struct hl_error *error)
{
    struct hl_event_rows rows = hl_event_rows_make(query);
    if (rows.table) {
        hl_add_catalog_events(&rows);
        hl_add_libpfm_events(&rows);
        hl_add_kernel_events(&rows, &rows.table->warnings);
        hl_event_rows_finish(&rows);
        hl_query_add_facts(query, rows.table);
    }
    return hl_table_finish(rows.table, error);
}
