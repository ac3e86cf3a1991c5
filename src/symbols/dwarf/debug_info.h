/* An object's DWARF. libdw caches as it reads, so all use of it is under the object's lock. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/object.h"

struct hl_entry_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die entry;
};

struct hl_entry_ranges HL_ARRAY_OF(struct hl_entry_range);

struct hl_debug_info {
    struct hl_object *object;
    Dwarf *dwarf; /* NULL when there is none */
    struct hl_elf separate_file;
    Dwarf *shared;
    struct hl_elf shared_file;
    Dwarf_CFI *unwinding; /* from .eh_frame; NULL until it is needed */

    /* Each index is built when it is first needed. */
    bool has_units;
    struct hl_entry_ranges units;
    struct hl_map functions; /* a unit's entry to its struct hl_entry_ranges */
    Dwarf_CU *last_indexed;  /* how far `variables` and `definitions` have got */
    bool all_indexed;
    struct hl_map variables;   /* whether thread-local, and address, to Dwarf_Die */
    struct hl_map definitions; /* the hash of a type's qualified name to Dwarf_Die */
    struct hl_map types;       /* an entry to its struct hl_type pointer */
    struct hl_map distinct;    /* the hash of a type's contents to its struct hl_type pointer */
    struct hl_map names;       /* an entry to its qualified name */
};

/* NULL, with nothing to unlock, when the object has no DWARF. */
struct hl_debug_info *hl_debug_info_lock(struct hl_object *object);
void hl_debug_info_unlock(struct hl_debug_info *info);

/* For -gsplit-dwarf, the unit in the .dwo file; otherwise the unit itself. */
Dwarf_Die hl_debug_info_full_unit(struct hl_debug_info *info, Dwarf_Die *unit);

/* Tells the user. Whatever was being looked up stays unknown. */
void hl_debug_info_out_of_memory(struct hl_debug_info *info);

void hl_debug_info_free(struct hl_debug_info *info);
