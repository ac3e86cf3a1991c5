/* Where one event's accesses were served, with a histogram of the latencies at each level. */
#pragma once

#include "analysis/collect/levels.h"
#include "base/table.h"

/* A bucket of "latencies" holds those from "from" up to but not with "to". `levels` may be NULL. */
struct hl_table *hl_page_levels_table(const struct hl_levels *levels, size_t event);
