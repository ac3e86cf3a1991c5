/* The rows of a table view: searched, sorted and laid out. */
#pragma once

#include "terminal/lines.h"
#include "terminal/path.h"

enum { HL_MOST_LISTED_ROWS = 5000 };

struct hl_listed_rows {
    HL_ARRAY(struct hl_ranked_row) list;
    size_t left_out;
    struct hl_lines lines; /* the headings, then a line for each row */
    struct hl_source_files sources;
};

/* False when memory runs out. */
bool hl_list_rows(struct hl_listed_rows *rows, const struct hl_path_step *step, size_t event,
                  size_t width);

/* All that is known of a row, which its line may have had to shorten. It is not escaped. */
void hl_add_row_detail(struct hl_buffer *out, struct hl_listed_rows *rows,
                       const struct hl_path_step *step, const uint64_t *row);

/* The same for a row of one name and address in any session. */
uint64_t hl_row_hash(const struct hl_path_step *step, const uint64_t *row);

void hl_listed_rows_free(struct hl_listed_rows *rows);
