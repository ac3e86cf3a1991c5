/* The cache lines that threads contend for, costliest first. */
#pragma once

#include "analysis/filter.h"
#include "analysis/session.h"
#include "base/table.h"

struct hl_sharing_options {
    const struct hl_filter *filter; /* may be NULL */
    size_t top;                     /* 0 for all */
    bool double_lines;              /* for CPUs that fetch lines in pairs */
};

/* The facts "finding", "contended_lines" and "contended_percent" are of all lines, whatever `top`.
 */
struct hl_table *hl_sharing(const struct hl_session *session,
                            const struct hl_sharing_options *options, struct hl_error *error);
