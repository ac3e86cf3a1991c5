/* Finds variables and type definitions in any unit, and loads only the unit that has them. */
#pragma once

#include "symbols/dwarf/entry.h"

bool hl_index_variable(struct hl_debug_info *info, const struct hl_symbol *symbol,
                       Dwarf_Die *variable);

/*
 * Compilers describe a type in full only in the units that need it. False also when records of
 * different sizes have the name, since nothing tells which is meant.
 */
bool hl_index_definition(struct hl_debug_info *info, Dwarf_Die *declaration, Dwarf_Die *definition);
