/* Makes the Arm SPE packets of a scanned recording read as ordinary samples of its SPE events. */
#pragma once

#include "base/progress.h"
#include "perfdata/contents.h"

/* Sets `recording->spe`, adds a chunk for each piece, and warns of what is missing. */
bool hl_spe_index(struct hl_recording *recording, unsigned workers,
                  const struct hl_progress *progress, struct hl_error *error);
