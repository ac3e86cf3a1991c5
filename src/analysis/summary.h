/* What every result of a scan says besides its rows: what was measured, and how far to trust it. */
#pragma once

#include "analysis/scan.h"
#include "base/table.h"

/*
 * What the samples can tell, given what they turned out to hold: perf records the memory fields
 * with any event, whether or not the event can fill them in.
 */
enum hl_measure_kind hl_measured_kind(const struct hl_session *session, size_t event,
                                      const struct hl_event_totals *totals);

static inline double hl_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* A row for each event that has samples. */
struct hl_table *hl_event_summary(const struct hl_session *session,
                                  const struct hl_scan_totals *totals);

/* Everything that the user should know, including about symbols: so call it last. */
void hl_scan_warnings(const struct hl_session *session, const struct hl_scan_totals *totals,
                      struct hl_warnings *warnings);

/* Adds both of the above to a result, as the fact "events" and as warnings, and "lost_samples". */
void hl_add_scan_summary(struct hl_table *table, const struct hl_session *session,
                         const struct hl_scan_totals *totals);
