/* Who used each offset of a contended line, from where, and at what cost. */
#pragma once

#include "analysis/resolver.h"
#include "analysis/sharing/verdict.h"
#include "base/table.h"

/* A row for each offset. */
struct hl_table *hl_line_accesses(struct hl_resolver *resolver, const struct hl_line *line);
