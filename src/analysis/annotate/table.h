/* An annotation as a table: a row for each instruction. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "base/table.h"

/* `top` keeps the costliest instructions of each function, in address order; 0 keeps all. */
struct hl_table *hl_annotation_table(const struct hl_annotation *annotation, size_t top,
                                     struct hl_error *error);

/* "find, inlined at table.c:40 in get, at main.c:9 in main", from `depth` on; or nothing. */
void hl_add_inlining(struct hl_buffer *out, const struct hl_listed_instruction *listed,
                     size_t depth);
