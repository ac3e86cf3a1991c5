/* An object's DWARF. libdw caches as it reads, so all use of it is under the object's lock. */
#pragma once

#include "symbols/dwarf/file.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/elf/got_entries.h"
#include "symbols/object.h"
#include "symbols/object_state.h"

struct hl_entry_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die entry;
};

struct hl_entry_ranges HL_ARRAY_OF(struct hl_entry_range);

/* See dwarf/units.h, which fills in all but `entry`. */
struct hl_unit {
    Dwarf_Die entry;
    Dwarf_Die contents;
    bool has_lines, has_functions;
    struct hl_line_table lines;
    struct hl_entry_ranges functions;
};

struct hl_debug_info {
    struct hl_object *object;
    struct hl_dwarf_file main;          /* closed when the object has no DWARF */
    struct hl_dwarf_file supplementary; /* where dwz moved what several files had in common */
    struct hl_dwarf_sections package;   /* the .dwp file */
    bool has_sought_package;
    uint64_t first_code;            /* linkers leave the code that they discard below this */
    HL_ARRAY(struct hl_unit) units; /* of .debug_info, in its order */
    Dwarf_CFI *unwinding;           /* from .eh_frame; NULL until it is needed */

    /* Each index is built when it is first needed. */
    bool has_got_entries;
    struct hl_got_entries got_entries;
    bool has_unit_ranges;
    struct hl_entry_ranges unit_ranges;
    size_t units_indexed;          /* how far the search of split units has got */
    struct hl_map outlines;        /* a Dwarf_CU to its struct hl_unit_outline */
    struct hl_map types;           /* an entry to its struct hl_type pointer */
    struct hl_map distinct;        /* the hash of a type's contents to its struct hl_type pointer */
    struct hl_map typed_functions; /* a function's entry to its struct hl_typed_function */
    struct hl_map inner_scopes;    /* a function or block to its struct hl_entry_ranges */
    struct hl_map names;           /* an entry to its qualified name */
    struct hl_map go_types;        /* the address of a descriptor to its type's entry */
};

/* NULL, with nothing to unlock, when the object has no DWARF. */
struct hl_debug_info *hl_debug_info_lock(struct hl_object *object);
void hl_debug_info_unlock(struct hl_debug_info *info);

/* Both tell the user. Whatever was being looked up stays unknown. */
void hl_debug_info_warn(struct hl_debug_info *info, const struct hl_error *error);
void hl_debug_info_out_of_memory(struct hl_debug_info *info);

void hl_debug_info_free(struct hl_debug_info *info);
