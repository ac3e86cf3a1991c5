/* Sets an entry of the built-in or vendors' tables beside libpfm4's of the same name. */
#pragma once

#include "event/libpfm/imported.h"
#include "event/request.h"

/* Whether the entry has these configs on the PMU. */
bool hl_entry_has_config(const struct hl_event_target *target, const struct hl_catalog_event *entry,
                         const struct hl_imported_encoding *encoding);

/* Whether a name without a prefix gives the entry's value, and not this one. */
bool hl_entry_prevails(const struct hl_event_target *target, const struct hl_catalog_event *entry,
                       const struct hl_imported_encoding *encoding);

/* Whether the entry's name, spelled for libpfm4, is refused or means something else. */
bool hl_libpfm_disagrees(struct hl_encoder *encoder, const struct hl_catalog_event *entry);

/*
 * Some of the vendors' uncore entries lack a filter or a select bit that libpfm4 has, and then
 * count nothing or another event. Whether that is all that sets these configs apart from its.
 */
bool hl_lacks_bits_of(uint64_t config, uint64_t config1, const struct hl_imported_encoding *theirs);

/* If the entry is such a one, gives the events from `first` on a caveat. False when memory runs
 * out. */
bool hl_note_missing_bits(struct hl_request *request, const struct hl_catalog_event *entry,
                          size_t first);
