/* The table of `hwlens list --metrics`. */
#pragma once

#include "browse/query.h"

struct hl_table *hl_list_metrics(const struct hl_query *query, struct hl_error *error);
