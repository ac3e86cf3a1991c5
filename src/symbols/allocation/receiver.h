/*
 * Which types a function takes the result of a call for. DWARF tells where variables are but not
 * where their values came from, so this follows the result through the next few instructions.
 */
#pragma once

#include "symbols/allocation/site.h"
#include "symbols/dwarf/debug_info.h"

void hl_find_receivers(struct hl_debug_info *info, uint64_t return_address,
                       struct hl_site_types *types);

/* Its type may be NULL. */
void hl_site_types_add(struct hl_site_types *types, struct hl_site_type found);
