/* Encodes an event of the tables that were imported from libpfm4. Nothing here allocates. */
#pragma once

#include "event/libpfm/schemes.h"

/* The modifiers that an event takes. */
uint64_t hl_imported_modifiers(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                               enum hl_layer layer);

/*
 * The caller sets what goes in, and `event`, which may be another name for one. `rest` is what
 * follows its name. On failure the attributes tell why; the place may then be in the tables.
 */
bool hl_encode_imported(struct hl_imported_encoding *encoding, struct hl_span rest);

/* Encodes EVENT:REST on the PMU that `encoding` has, as the encoder would. */
bool hl_encode_imported_name(struct hl_imported_encoding *encoding, const char *name);

/* What a full name gives for one of the PMU's modifiers. False when it leaves that one out. */
bool hl_imported_modifier_value(const struct hl_imported_encoding *encoding, unsigned modifier,
                                uint64_t *value);
