/* The C files of a libpfm4 release, read into memory from its tarball or folder. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

#define HL_LIBPFM_SOURCE_LIMIT (64 << 20) /* bytes in all */

/* Zeroed, there are none. */
struct hl_libpfm_sources {
    struct hl_names paths;          /* from the top of the release: lib/events/power9_events.h */
    HL_ARRAY(struct hl_span) texts; /* for each path; terminated */
    size_t size;
    struct hl_arena arena;
};

/* Succeeds without a file when `path` is something else, such as a kernel's sources. */
bool hl_libpfm_sources_read(struct hl_libpfm_sources *sources, const char *path,
                            struct hl_error *error);

bool hl_libpfm_sources_add(struct hl_libpfm_sources *sources, const char *path, struct hl_span text,
                           struct hl_error *error);

void hl_libpfm_sources_free(struct hl_libpfm_sources *sources);
