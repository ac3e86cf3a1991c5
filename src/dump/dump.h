/* Every record of a recording, in file order: formatted in parallel, in bounded memory. */
#pragma once

#include "perfdata/recording.h"
#include "print/output.h"

struct hl_dump_options {
    bool json;
    uint64_t top; /* 0 for all records */
    unsigned workers;
    const struct hl_progress *progress;
};

/* The recording must have been scanned. Its warnings and any new ones are added to `warnings`. */
bool hl_dump(struct hl_output *output, const struct hl_recording *recording,
             const struct hl_dump_options *options, struct hl_warnings *warnings,
             struct hl_error *error);
