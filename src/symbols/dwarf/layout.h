/* Turns DWARF's types into those of types.h. Each is NULL for void and for what cannot be read. */
#pragma once

#include "symbols/dwarf/entry.h"
#include "symbols/types.h"

const struct hl_type *hl_layout_of_type(struct hl_debug_info *info, Dwarf_Die *type);

/* The type of a variable or parameter, or the one that a function returns. */
const struct hl_type *hl_layout_of_value(struct hl_debug_info *info, Dwarf_Die *entry);

/* These take a type that the above gave, or NULL. */
const struct hl_type *hl_layout_pointed_to(struct hl_debug_info *info, const struct hl_type *type);
bool hl_layout_is_void_pointer(const struct hl_type *type);

/* Gives the entry of a record that is not synthetic. Lock the object that is returned before
 * reading it. */
struct hl_object *hl_layout_definition(const struct hl_type *record, Dwarf_Die *entry);
