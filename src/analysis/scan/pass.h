/* One pass over the samples, for the collectors that want it. */
#pragma once

#include <stdatomic.h>

#include "analysis/scan/collector.h"
#include "analysis/scan/selection.h"
#include "analysis/scan/totals.h"

struct hl_pass {
    const struct hl_session *session;
    const struct hl_selection *selection;
    struct hl_collector *const *collectors; /* those that take scaled weights come last */
    size_t collector_count, unscaled_count;
    unsigned workers;
    struct hl_resolver **resolvers; /* one for each worker; made when it first has work */
    struct hl_scan_totals *totals, *scaled_totals; /* to add to; either may be NULL */
    const atomic_bool *cancelled;                  /* may be NULL */
    /* May be NULL. The caller's thread does this before it joins the other workers. */
    bool (*meanwhile)(void *context, struct hl_error *error);
    void *context;
};

/* Ends with the collectors' states merged. */
bool hl_pass_run(const struct hl_pass *pass, struct hl_error *error);
