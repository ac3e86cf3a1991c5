/* A type as a programmer would write it, without const and volatile. */
#pragma once

#include "symbols/dwarf/entry.h"

void hl_type_name_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type);

/* const, volatile, restrict or _Atomic. */
bool hl_entry_is_qualifier(Dwarf_Die *type);
