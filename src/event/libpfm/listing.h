/* The names that only libpfm4's tables have, or that mean something else there, for `list` and
 * `decode`. */
#pragma once

#include "event/encoder.h"
#include "event/libpfm/imported.h"
#include "event/request.h"

/* Valid during the call that it is given to. */
struct hl_imported_row {
    const struct hl_unit *unit;
    /* EVENT:MASK, and where that is not enough, an example of the mask or filter that it needs. */
    const char *name;
    const char *description;
    const char *details; /* the event's description, for a mask */
    uint32_t flags;
    bool needs_prefix; /* since without it, the name is another table's */
    const struct hl_imported_encoding *encoding;
};

/* For the encoder's own model. Every row encodes. False when memory runs out. */
bool hl_walk_imported(struct hl_encoder *encoder,
                      void (*take)(void *context, const struct hl_imported_row *row),
                      void *context);
