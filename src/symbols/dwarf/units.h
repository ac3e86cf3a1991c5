/* The compilation units of an object. Each is read when it is first asked for. */
#pragma once

#include "symbols/dwarf/debug_info.h"

/* The unit that has the code at an address, or NULL. */
struct hl_unit *hl_unit_at(struct hl_debug_info *info, uint64_t address);

/* The entry whose children are the unit's contents: with -gsplit-dwarf, not the unit's own. */
Dwarf_Die *hl_unit_contents(struct hl_debug_info *info, struct hl_unit *unit);

/* Empty when it has none, or they cannot be read. */
struct hl_line_table *hl_unit_lines(struct hl_debug_info *info, struct hl_unit *unit);

/* Adds the code that an entry covers, but for what the linker discarded. Sort before finding. */
bool hl_ranges_add(const struct hl_debug_info *info, struct hl_entry_ranges *ranges,
                   Dwarf_Die *entry);
void hl_ranges_sort(struct hl_entry_ranges *ranges);
Dwarf_Die *hl_ranges_find(const struct hl_entry_ranges *ranges, uint64_t address);
