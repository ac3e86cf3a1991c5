/* The table of `hwlens list --models`. */
#pragma once

#include "browse/query.h"

struct hl_table *hl_list_models(const struct hl_query *query, struct hl_error *error);
