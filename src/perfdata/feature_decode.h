/* Reads header features, which are sections of a file or records of a pipe. */
#pragma once

#include "perfdata/reader.h"

/* Whether the feature's contents are of any use to us. Some of the others are very large. */
bool hl_feature_is_used(uint64_t number);

/* A repeat is ignored. Damage becomes a warning; only a lack of memory is an error. */
bool hl_feature_decode(struct hl_recording *recording, uint64_t number, struct hl_cursor contents,
                       uint64_t offset, struct hl_error *error);

/* Fills in what follows from the features that are there. */
void hl_features_complete(struct hl_features *features);
