/* From a raw config back to the names that encode to it. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "event/encoder.h"

struct hl_raw_event {
    uint64_t config;
    uint64_t config1;
    bool has_config1; /* without it, events that need an extra register are offered too */
    const char *pmu;  /* NULL: the core PMUs, and the others if no core event has this config */
};

/*
 * A row for each name, the nearest first, and then for the config spelled as terms. The `event` of
 * each row encodes to the row's config words.
 */
struct hl_table *hl_decode_event(struct hl_encoder *encoder, struct hl_raw_event raw,
                                 struct hl_error *error);

/* Appends PREFIX::EVENT:MASK for a table's event.mask. `prefix` may be NULL. */
void hl_spell_for_libpfm(struct hl_buffer *out, const char *prefix, const char *name);
