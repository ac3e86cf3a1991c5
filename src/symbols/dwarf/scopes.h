/* From a code address to the unit, function, blocks and inlined calls that surround it. */
#pragma once

#include "symbols/dwarf/entry.h"
#include "symbols/source_frame.h"

struct hl_scopes {
    size_t count;
    Dwarf_Die entries[HL_DEEPEST_ENTRY]; /* the function first, the innermost last */
};

/* Both are false when no function covers the address. */
bool hl_scopes_function(struct hl_debug_info *info, uint64_t address, Dwarf_Die *function);
bool hl_scopes_find(struct hl_debug_info *info, uint64_t address, struct hl_scopes *scopes);

bool hl_scopes_line(struct hl_debug_info *info, uint64_t address, struct hl_source_line *line);

struct hl_scope_frame {
    struct hl_source_frame source;
    Dwarf_Die entry;
};

/* As hl_object_frames, with room for HL_DEEPEST_ENTRY. None when no function covers the address. */
size_t hl_scopes_frames(struct hl_debug_info *info, uint64_t address,
                        struct hl_scope_frame *frames);
