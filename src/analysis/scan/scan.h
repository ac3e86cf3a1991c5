/*
 * Shows the selected samples of a session to any number of collectors, on several threads. Each
 * sample is decoded and resolved once for all of them, in as many passes as they ask for.
 *
 *     struct hl_scan *scan = hl_scan_new(session, filter);
 *     const struct hl_overview *overview = hl_collect_overview(scan, top);
 *     const struct hl_sharing *sharing = hl_collect_sharing(scan, &options);
 *     if (hl_scan_run(scan, error))
 *         ...
 *     hl_scan_free(scan);     // and with it the results
 *
 * When memory runs out before the run, the scan or a collector is NULL, and running fails.
 */
#pragma once

#include <stdatomic.h>

#include "analysis/scan/collector.h"
#include "analysis/scan/filter.h"
#include "analysis/scan/totals.h"

struct hl_scan {
    const struct hl_session *session;
    const struct hl_filter *filter;
    unsigned workers; /* the session's, unless it is lowered before the run */
    HL_ARRAY(struct hl_collector *) collectors;
    struct hl_scan_totals totals; /* from the end of the first pass */
    struct hl_resolver *resolver; /* for the caller's thread, to label results */
    const atomic_bool *cancelled; /* may be NULL; another thread sets it to make the run fail */
    bool is_scaled; /* a weight that is not a period is multiplied by it; see scan/periods.h */
    struct hl_scan *scaled; /* see hl_scaled_scan */
    bool failed;
};

/* `filter` may be NULL. */
struct hl_scan *hl_scan_new(const struct hl_session *session, const struct hl_filter *filter);

/*
 * For findings beside results that weigh as perf does: a scan of the same samples that is scaled.
 * It shares this one's passes, and is freed with it. NULL where it would give the same shares.
 */
struct hl_scan *hl_scaled_scan(struct hl_scan *scan);

/* For results that are all findings: scales the scan itself, where that matters. */
void hl_scan_scale(struct hl_scan *scan);

/* Adds a collector, and returns its struct, zeroed but for the collector. */
void *hl_scan_add(struct hl_scan *scan, const struct hl_collector_ops *ops, unsigned needs);

bool hl_scan_run(struct hl_scan *scan, struct hl_error *error);

void hl_scan_free(struct hl_scan *scan);
