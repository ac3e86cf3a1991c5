/*
 * Cuts the buffers of an SPE trace into pieces, in parallel, and counts their records.
 *
 * A buffer nearly always starts with a record, so a worker takes that for granted. One that does
 * not, after a buffer of its queue that ended in the middle of a record, is cut again with that.
 */
#pragma once

#include "base/progress.h"
#include "perfdata/contents.h"

/* Fills in the pieces and totals of `recording->spe`. */
bool hl_spe_cut(struct hl_recording *recording, unsigned workers,
                const struct hl_progress *progress, struct hl_error *error);
