/* Rows whose values have names: those of our CSV and JSON, and of perf stat -j. */
#pragma once

#include "import/counts/forms.h"

enum hl_line_verdict hl_read_table_line(struct hl_counts_reader *reader, struct hl_span line);

/* HL_ROW_KEY_COUNT for a key that does not matter. */
enum hl_row_key hl_row_key_of(struct hl_span name);

/* Takes a value for each key, empty where there is none. In JSON a point is never ambiguous. */
enum hl_line_verdict hl_read_keyed_row(struct hl_counts_reader *reader,
                                       const struct hl_span *values, bool is_json);
