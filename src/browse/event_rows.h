/* The rows of a listing of events, as they are gathered from their several sources. */
#pragma once

#include "base/buffer.h"
#include "browse/query.h"

/* Any text may be NULL or empty. */
struct hl_event_row {
    const char *name;
    const char *libpfm;
    const char *aliases;
    const char *pmu;
    const char *topic;
    const char *terms;
    const char *description;
    const char *details;
    const char *source;
    const char *obstacle; /* why this machine cannot open it */
    unsigned flags;       /* of the catalog's entry */
    bool is_generic;
};

/* What a row is sorted by. */
struct hl_event_place {
    const char *topic;
    size_t arrival;
    bool is_generic;
};

struct hl_event_rows {
    const struct hl_query *query;
    struct hl_table *table;
    HL_ARRAY(struct hl_event_place) places; /* one for each row of the table */
};

/* The table is NULL when memory runs out. */
struct hl_event_rows hl_event_rows_make(const struct hl_query *query);

/* Keeps the row if it matches the query. Its text must last as long as the table. */
void hl_event_rows_add(struct hl_event_rows *rows, struct hl_event_row row);

/* A copy in the table's arena. The buffer is left empty, for its next use. */
const char *hl_event_rows_keep(struct hl_event_rows *rows, struct hl_buffer *text);

/* Sorts the table, which is then the caller's. */
void hl_event_rows_finish(struct hl_event_rows *rows);
