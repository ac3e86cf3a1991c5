/* What changed between two recordings: each name's share of its event's cost. */
#pragma once

#include "analysis/scan/scan.h"
#include "base/comparison.h"

struct hl_diff_options {
    struct hl_key_list keys; /* each is compared on its own; none for level, data and sym */
    const struct hl_filter *filter;
    size_t top;
};

/* Scans each recording once. Sets `largest_change`, as hl_comparison_table does. */
struct hl_table *hl_diff(const struct hl_session *before, const struct hl_session *after,
                         const struct hl_diff_options *options, double *largest_change,
                         struct hl_error *error);
