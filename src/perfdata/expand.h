/*
 * Decompression. A source's compressed records are pieces of one zstd stream, which can only be
 * read from its start, so it is expanded once into a temporary file that workers can share.
 */
#pragma once

#include "base/progress.h"
#include "perfdata/reader.h"

/*
 * Writes the records of `source` from `offset` on to `expanded`, whose descriptor the caller
 * closes even after a failure. Damage ends the records early, with a warning.
 */
bool hl_expand(struct hl_recording *recording, const struct hl_data_source *source, uint64_t offset,
               const struct hl_progress *progress, struct hl_data_source *expanded,
               struct hl_error *error);
