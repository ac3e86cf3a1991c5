/* -gsplit-dwarf: the binary has a skeleton of each unit, and the rest is in a .dwo or .dwp file. */
#pragma once

#include "symbols/dwarf/debug_info.h"

bool hl_is_skeleton(Dwarf_Die *unit);

/* The skeleton's full unit. When there is none, it warns and gives the skeleton itself. */
Dwarf_Die hl_split_open(struct hl_debug_info *info, Dwarf_Die *skeleton);

/* Adds what an open split unit defines to the main file's definitions. */
bool hl_split_skim(struct hl_debug_info *info, Dwarf_Die *skeleton, Dwarf_Die *unit);
