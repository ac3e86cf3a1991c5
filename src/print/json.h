/* Tables as JSON. */
#pragma once

#include "base/table.h"
#include "print/output.h"

/* A detail table is an array with an object for each row. */
void hl_json_value(struct hl_buffer *out, struct hl_value value);
void hl_json_row(struct hl_buffer *out, const struct hl_table *table, size_t row);

/* The result object, in three parts. `has_rows` carries over from one batch to the next. */
void hl_json_begin(struct hl_output *output);
void hl_json_rows(struct hl_output *output, const struct hl_table *table, size_t top,
                  bool *has_rows);
/* `member` is one more, already in JSON, or NULL. */
void hl_json_end(struct hl_output *output, const struct hl_table *summary, const char *member);
