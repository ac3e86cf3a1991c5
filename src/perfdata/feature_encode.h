/* The reverse of perfdata/feature_decode.h. */
#pragma once

#include "perfdata/writer.h"

/* perf decompresses each record into a buffer of this size, which the header gives it. */
enum { HL_EXPANSION_BUFFER_SIZE = 516 * 1024 };

struct hl_header_contents {
    struct hl_writer_options options;
    const struct hl_features *features;
    const struct hl_recorded_events *events;
    uint32_t compression_ratio;
};

/* Appends a feature's contents. False, with nothing appended, if there is nothing to say. */
bool hl_feature_encode(struct hl_packer *out, unsigned number,
                       const struct hl_header_contents *contents);
