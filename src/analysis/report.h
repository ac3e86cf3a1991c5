/* Samples and their cost by any list of keys. */
#pragma once

#include "analysis/filter.h"
#include "analysis/keys.h"

struct hl_report_options {
    struct hl_key_list keys;
    const struct hl_filter *filter; /* may be NULL */
    size_t top;                     /* rows for each event; 0 for all */
    bool inclusive;                 /* adds, and ranks by, the totals with everything called */
};

/* The fact "rows_left_out" lists the events that have more rows than `top`. */
struct hl_table *hl_report(const struct hl_session *session,
                           const struct hl_report_options *options, struct hl_error *error);
