/* The table of `hwlens encode`. */
#pragma once

#include "base/table.h"
#include "event/encoder.h"

struct hl_table *hl_encoding_table_new(void);

/* Adds a row for each event of one input. */
void hl_encoding_table_add(struct hl_table *table, const char *input,
                           const struct hl_event_list *list);

void hl_encoding_table_add_failure(struct hl_table *table, const char *input,
                                   const struct hl_error *error);
