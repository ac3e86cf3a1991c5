/* What changed between two recordings: each name's share of its event's cost. */
#pragma once

#include "analysis/filter.h"
#include "analysis/keys.h"

struct hl_diff_options {
    struct hl_key_list keys; /* each is compared on its own; none for level, data and sym */
    const struct hl_filter *filter;
    size_t top;
};

struct hl_table *hl_diff(const struct hl_session *before, const struct hl_session *after,
                         const struct hl_diff_options *options, struct hl_error *error);
