/* The groups that -M takes. */
#pragma once

#include "browse/query.h"

struct hl_table *hl_list_metric_groups(const struct hl_query *query, struct hl_error *error);
