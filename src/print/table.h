/* Tables as text, JSON and CSV. */
#pragma once

#include "base/table.h"
#include "print/output.h"

enum hl_format { HL_FORMAT_TEXT, HL_FORMAT_JSON, HL_FORMAT_CSV };

/* `top` limits the rows of each group (see HL_COLUMN_GROUP), or of the table; 0 is no limit. */
void hl_render_table(struct hl_output *output, const struct hl_table *table, enum hl_format format,
                     size_t top);

/*
 * Renders a result that arrives as a series of tables with the same columns, in constant memory.
 * The pieces make one JSON object, or one CSV file with one header.
 */
struct hl_table_stream {
    struct hl_output *output;
    enum hl_format format;
    size_t top;
    bool started;
    bool has_rows;
    const char *json_member; /* goes beside the facts, for what no table can hold; or NULL */
};

void hl_table_stream_add(struct hl_table_stream *stream, const struct hl_table *piece);

/* Ends the result with the facts and warnings of `summary`; its rows are not used. */
void hl_table_stream_end(struct hl_table_stream *stream, const struct hl_table *summary);
