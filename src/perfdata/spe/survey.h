/* Finds the SPE buffers of a scanned recording, and its cores, clock and threads. */
#pragma once

#include "perfdata/contents.h"
#include "perfdata/spe/trace.h"

/* Fills in all of the trace but its pieces and their totals. */
bool hl_spe_survey(struct hl_recording *recording, struct hl_spe_trace *trace,
                   struct hl_error *error);
