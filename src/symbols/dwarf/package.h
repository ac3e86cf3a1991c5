/* Copies one split unit out of a .dwo file, or of a .dwp package of many, into a file of its own.
 */
#pragma once

#include "symbols/dwarf/sections.h"

/* Both give a descriptor or -1. A unit that the package lacks is HL_ERROR_NOT_FOUND. */
int hl_extract_from_dwo(const struct hl_elf *dwo, struct hl_error *error);
int hl_extract_from_package(struct hl_dwarf_sections *package, uint64_t unit_id,
                            struct hl_error *error);

/* These, from -fdebug-types-section, are shared between units and are not copied. */
bool hl_package_has_type_units(const struct hl_dwarf_sections *package);
