/* The table of `hwlens list`. It borrows its text from the query's catalog and machine. */
#pragma once

#include "browse/query.h"

struct hl_table *hl_list_events(const struct hl_query *query, struct hl_error *error);
