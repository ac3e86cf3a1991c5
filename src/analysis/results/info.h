/* What a recording holds: the machine, the events and the totals. */
#pragma once

#include "base/progress.h"
#include "base/table.h"

/* A row for each event. `path` is as for hl_recording_open; `workers` may be 0. */
struct hl_table *hl_recording_info(const char *path, unsigned workers,
                                   const struct hl_progress *progress, struct hl_error *error);
