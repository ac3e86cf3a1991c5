/* The first pass over a recording's data. perfdata/segment.h explains how it is shared out. */
#pragma once

#include "base/progress.h"
#include "perfdata/contents.h"

struct hl_scan_options {
    /*
     * Gets each record other than a sample, in file order, from one thread at a time. The record's
     * bytes last only for the call. May be NULL.
     */
    bool (*visit)(void *context, const struct hl_record *record, struct hl_error *error);
    void *context;
    unsigned workers; /* 0 for one on each CPU */
    const struct hl_progress *progress;
};

/* Call once. Damage ends the data early with a warning; it is not an error. */
bool hl_recording_scan(struct hl_recording *recording, const struct hl_scan_options *options,
                       struct hl_error *error);
