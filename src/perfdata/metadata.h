/* Learns about the events, the machine and the totals from the records that go by in a scan. */
#pragma once

#include "perfdata/reader.h"

/* For each record other than a sample, in order. */
bool hl_metadata_absorb(struct hl_recording *recording, const struct hl_record *record,
                        struct hl_error *error);

/* Applies the names and groups that the features gave, and derives what was left unsaid. */
void hl_metadata_apply(struct hl_recording *recording);

/* After the last record: checks that the events make sense, and sums up the warnings. */
bool hl_metadata_finish(struct hl_recording *recording, struct hl_error *error);

/* Once all samples are counted. */
void hl_warn_of_missing_samples(struct hl_recording *recording);

/* What a file has in its header and a pipe has in records. */
bool hl_metadata_add_event(struct hl_recording *recording, const struct hl_perf_attr *attr,
                           struct hl_cursor ids, struct hl_error *error);
bool hl_metadata_name_event_type(struct hl_recording *recording, struct hl_cursor *entry,
                                 struct hl_error *error);

/* `settings` are names and values, each ending in NUL. */
bool hl_metadata_name_simpleperf_events(struct hl_recording *recording, struct hl_cursor settings,
                                        struct hl_error *error);
