/* Turns the records that describe tasks and mappings into changes of the history. */
#pragma once

#include "perfdata/events.h"
#include "perfdata/records.h"
#include "process/history.h"

/*
 * Whether every record carries its time. If not, the order of the file is all there is, and each
 * instant's time must be 0.
 */
bool hl_records_are_timed(const struct hl_recorded_events *events);

/* A record without a time describes what was there before the first sample. */
static inline struct hl_instant hl_instant_of(uint64_t time, uint64_t position, bool timed)
{
    return (struct hl_instant){timed && time != HL_NO_TIME ? time : 0, position};
}

/*
 * Whether a mapping's path only stands for memory: huge pages, and the files that JIT compilers map
 * twice, so that no page is both writable and executable.
 */
bool hl_mmap_is_anonymous(const struct hl_mmap_record *mmap);

enum hl_change_outcome { HL_NO_CHANGE, HL_CHANGE_READ, HL_CHANGE_MALFORMED, HL_CHANGE_TOO_NEW };

/* Sets everything but `when`. The text points into the record. */
enum hl_change_outcome hl_change_of_record(const struct hl_record *record,
                                           struct hl_change *change);
