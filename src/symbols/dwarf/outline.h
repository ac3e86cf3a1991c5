/*
 * Where a loaded unit's scopes and functions are. Entries have no link to their parent, and libdw
 * takes ten times as long as skimming to step through thousands of siblings.
 */
#pragma once

#include "symbols/dwarf/debug_info.h"

/* The outline of the unit that has an entry, or NULL. It is valid until the next call. */
const struct hl_unit_outline *hl_outline_of(struct hl_debug_info *info, Dwarf_Die *entry);

/*
 * The namespaces around an entry, outermost first, and then the outermost class or function around
 * it, if there is one. Gives their number.
 */
size_t hl_outline_scopes_around(struct hl_debug_info *info, Dwarf_Die *entry, Dwarf_Die *scopes,
                                size_t capacity);

static inline Dwarf_Die hl_outline_entry(const struct hl_unit_outline *outline, Dwarf_CU *unit,
                                         uint32_t offset)
{
    return (Dwarf_Die){.addr = (void *)(outline->unit + offset), .cu = unit};
}
