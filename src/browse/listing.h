/* The tables of `hwlens list`. */
#pragma once

#include "browse/query.h"

/* The events borrow their text from the query's catalog and machine. */
struct hl_table *hl_list_events(const struct hl_query *query, struct hl_error *error);
struct hl_table *hl_list_metrics(const struct hl_query *query, struct hl_error *error);
struct hl_table *hl_list_models(const struct hl_query *query, struct hl_error *error);
