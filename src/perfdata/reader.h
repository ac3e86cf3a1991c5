/* What the parts of the reader share. Nothing outside this folder includes it. */
#pragma once

#include "perfdata/contents.h"
#include "perfdata/source.h"

struct hl_described_group {
    const char *name;
    uint32_t leader, size;
};

struct hl_reader {
    HL_ARRAY(struct hl_data_source) sources;
    bool lacks_features;    /* a file's header has a data size, but announces no features */
    uint64_t features_seen; /* a bit for each number */
    /* A pipe may describe its events before it declares them, so these wait to be applied. */
    struct hl_string_list event_names;
    HL_ARRAY(struct hl_described_group) groups;
    uint64_t malformed_records, first_malformed_position;
    uint32_t first_unknown_type;
    uint64_t first_unknown_position;
    struct hl_arena arena;
};

#define hl_warn_of_damage(recording, ...) \
    ((recording)->damaged = true, hl_warn(&(recording)->warnings, __VA_ARGS__))
