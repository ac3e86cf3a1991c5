/* The reverse of perfdata/feature_decode.h. */
#pragma once

#include "perfdata/encode.h"
#include "perfdata/writer_options.h"

struct hl_header_contents {
    struct hl_writer_options options;
    const struct hl_features *features;
    const struct hl_recorded_events *events;
    uint32_t compression_ratio;
};

/* Appends a feature's contents. False, with nothing appended, if there is nothing to say. */
bool hl_feature_encode(struct hl_packer *out, unsigned number,
                       const struct hl_header_contents *contents);
