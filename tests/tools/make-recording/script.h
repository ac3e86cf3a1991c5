/* What the lines of a script have said so far, and what each verb does. */
#pragma once

#include "line.h"
#include "perfdata/writer.h"

struct script {
    struct hl_writer_options options;
    struct hl_features features;
    struct hl_recorded_events events;
    struct hl_writer *writer;
    bool unfinished;
    struct hl_error error;
};

struct verb {
    const char *name;
    bool (*run)(struct script *script, struct line *line);
};

/* Both end with a NULL name. The lines of the header come first. */
extern const struct verb header_verbs[];
extern const struct verb data_verbs[];

/* Returns its size. */
uint8_t read_build_id(struct line *line, uint8_t bytes[HL_RECORDED_BUILD_ID_SIZE]);
