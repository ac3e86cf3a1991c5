/* Why samples are missing from a recording: full buffers, or a driver that dropped them. */
#pragma once

#include "perfdata/contents.h"

/* Those of hl_recording_lost that larger buffers would not have saved. */
uint64_t hl_recording_dropped(const struct hl_recording *recording);

void hl_warn_of_losses(struct hl_recording *recording);
