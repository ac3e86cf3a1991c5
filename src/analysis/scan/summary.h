/* What every result of a scan says besides its rows: what was measured, and how far to trust it. */
#pragma once

#include "analysis/scan/scan.h"
#include "base/table.h"
#include "sample/timer_stop.h"

enum hl_weight_unit { HL_WEIGHED_BY_PERIOD, HL_WEIGHED_BY_LATENCY, HL_WEIGHED_BY_SAMPLES };

struct hl_event_summary {
    const char *name;
    /* Given what the samples held: perf records the memory fields with any event, filled or not. */
    enum hl_measure_kind kind;
    enum hl_weight_unit unit;
    bool kernel_left_out;
    enum hl_timer_stop timer_stop; /* unknown also when the kinds of core differ */
    struct hl_event_totals totals;
};

/* Which samples a result is about. */
enum hl_summary_scope {
    HL_MATCHED_SAMPLES,
    HL_UNMATCHED_TOO, /* with those that the filter's conditions left out */
};

struct hl_event_summary hl_event_summary(const struct hl_scan *scan, size_t event,
                                         enum hl_summary_scope scope);

/* How many events have matched samples. */
size_t hl_sampled_events(const struct hl_scan *scan);

/* Everything that the user should know, including about symbols: so call it last. */
void hl_scan_warnings(const struct hl_scan *scan, struct hl_warnings *warnings);

/* A row for each event that has samples. */
struct hl_table *hl_events_table(const struct hl_scan *scan, enum hl_summary_scope scope);

/* Like hl_table_finish, after adding the warnings, and "source", "lost_samples" and "events". */
struct hl_table *hl_finish_result(struct hl_table *table, const struct hl_scan *scan,
                                  enum hl_summary_scope scope, struct hl_error *error);
