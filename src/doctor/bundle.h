/*
 * What the self-test met on a machine, as one archive that its user can send. It names no host,
 * user or folder, and has nothing of other processes. docs/formats.md describes it.
 */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/table.h"
#include "machine/machine.h"

enum { HL_BUNDLE_VERSION = 1 };

/* It must not move. Adding never fails: hl_bundle_finish tells of it. */
struct hl_bundle {
    struct hl_buffer bytes;           /* the archive, once it is finished */
    struct hl_open_observer observer; /* for each machine whose calls belong in the bundle */
    const char *step;                 /* what those calls are for */
    bool failed;                      /* memory ran out */

    /* Private. */
    struct archive *archive;
    struct hl_table *opens;
    struct hl_map rows; /* of the events in `opens`, by descriptor */
};

void hl_bundle_start(struct hl_bundle *bundle);

void hl_bundle_add(struct hl_bundle *bundle, const char *name, const void *bytes, size_t size);

/* As JSON, without its warnings, which may name folders. `table` may be NULL, as a failure. */
void hl_bundle_add_table(struct hl_bundle *bundle, const char *name, const struct hl_table *table);

/* Adds the log of opened events. Free the bundle either way. */
bool hl_bundle_finish(struct hl_bundle *bundle, struct hl_error *error);
void hl_bundle_free(struct hl_bundle *bundle);
