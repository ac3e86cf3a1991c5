/* What changed between two recordings: each name's cost, and its share of its event's. */
#pragma once

#include "analysis/scan/scan.h"
#include "base/comparison.h"

struct hl_diff_options {
    struct hl_key_list keys; /* each is compared on its own; none for level, data and sym */
    const struct hl_filter *filter;
    size_t top;
};

/* Start zeroed. It needs the sessions for most of its texts. */
struct hl_diff {
    struct hl_comparison rows;   /* as the table has them, but without its `top` */
    struct hl_comparison totals; /* one for each event; its shares are 100% */
    double largest_change;       /* see hl_comparison_table */
    struct hl_arena texts;
};

/* Scans each recording once, and fills in `diff`. Free it either way. */
struct hl_table *hl_compare_recordings(struct hl_diff *diff, const struct hl_session *before,
                                       const struct hl_session *after,
                                       const struct hl_diff_options *options,
                                       struct hl_error *error);
void hl_diff_free(struct hl_diff *diff);
