/* A type as a programmer would write it, without const and volatile. */
#pragma once

#include "symbols/dwarf/entry.h"

void hl_type_name_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type);

/* A function's, in brackets: "(order &, int)". */
void hl_parameter_types_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *function);

/* The DW_LANG_ number of the entry's unit, or -1. */
int hl_entry_language(Dwarf_Die *entry);

/* const, volatile, restrict or _Atomic. */
bool hl_entry_is_qualifier(Dwarf_Die *type);
