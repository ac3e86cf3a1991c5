/* Walks the rows that a limit lets through: the first `top` of each group, or all for 0. */
#pragma once

#include "base/table.h"

/* for (struct hl_rows rows = {table, top}; hl_rows_next(&rows);) use(rows.row); */
struct hl_rows {
    const struct hl_table *table;
    size_t top;

    size_t row;
    bool starts_group;
    size_t left_out_after; /* the rows of this group that the limit hides, at its last row */

    size_t next;
    size_t group_start;
    size_t group_end;
};

bool hl_rows_next(struct hl_rows *rows);
