/* What the writer puts before and after the data. */
#pragma once

#include "perfdata/feature_encode.h"

/* Everything before the data of a file. Its size does not depend on the last two arguments. */
void hl_file_header_encode(struct hl_packer *out, const struct hl_header_contents *contents,
                           uint64_t data_size, uint64_t feature_bits);

/* Everything after the data of a file, which ends at `offset`. Returns the feature bits. */
uint64_t hl_file_features_encode(struct hl_packer *out, const struct hl_header_contents *contents,
                                 uint64_t offset);

/* The magic number, the events and the features. False if an event has too many IDs. */
bool hl_pipe_header_encode(struct hl_packer *out, const struct hl_header_contents *contents);

/* Copies of a file's features, as extension records. */
void hl_early_features_encode(struct hl_packer *out, const struct hl_header_contents *contents);
