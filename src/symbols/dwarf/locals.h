/* The variables that are in scope at an instruction, and where they are just then. */
#pragma once

#include "symbols/dwarf/scopes.h"
#include "symbols/types.h"

struct hl_local {
    const struct hl_type *type;
    bool in_memory; /* at `offset` from what the register holds; otherwise in the register */
    unsigned where; /* a DWARF register number */
    uint64_t offset;
    bool is_this;
};

struct hl_locals HL_ARRAY_OF(struct hl_local);

/* Replaces the list's contents. Variables in more intricate places are left out. */
void hl_locals_at(struct hl_debug_info *info, struct hl_scopes *scopes, uint64_t address,
                  struct hl_locals *locals);
