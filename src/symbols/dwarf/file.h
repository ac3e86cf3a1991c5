/*
 * One file of DWARF, of which only the units in use take memory. A single pass skims every unit
 * and keeps just its head, which is enough for libdw to list the units and their addresses. Before
 * libdw looks inside a unit, that unit is loaded with those that it refers to.
 */
#pragma once

#include "base/buffer.h"
#include "symbols/dwarf/definitions.h"

struct hl_unit_extent {
    uint64_t offset;
    uint64_t size;
    uint64_t location_list; /* as in struct hl_skimmer; a unit has all of its own in one table */
    bool refers_to_other_units;
    bool is_loaded;
};

struct hl_unit_extents HL_ARRAY_OF(struct hl_unit_extent);

/* Zeroed is closed. It must not move. */
struct hl_dwarf_file {
    struct hl_dwarf_sections sections;
    Dwarf *dwarf;
    struct hl_definitions definitions; /* once it is skimmed */
    bool is_skimmed;
    size_t damaged_units;

    struct hl_unit_extents units, location_lists;
    struct hl_skimmer skimmer;
};

/* The caller has opened `sections.elf`, and set `sections.supplementary` if there is one. */
bool hl_dwarf_file_open(struct hl_dwarf_file *file, bool loads_all_units, struct hl_error *error);

/* Only a compressed file needs this to be opened at all; for others it waits until it is called. */
bool hl_dwarf_file_skim(struct hl_dwarf_file *file, struct hl_error *error);

/* Loads the unit that has an entry. One that is not in this file's .debug_info needs nothing. */
bool hl_dwarf_file_load_unit(struct hl_dwarf_file *file, const void *entry, struct hl_error *error);

/* Loads the unit with the location lists of its functions too. */
bool hl_dwarf_file_load_code_unit(struct hl_dwarf_file *file, const void *entry,
                                  struct hl_error *error);

/* Copies out the line table at an offset in .debug_line. libdw is never shown these. */
bool hl_dwarf_file_read_lines(struct hl_dwarf_file *file, uint64_t offset, struct hl_buffer *copy,
                              struct hl_error *error);

/* libdw finds an entry by its place only in the units that it has listed. */
void hl_dwarf_list_units(Dwarf *dwarf);

void hl_dwarf_file_close(struct hl_dwarf_file *file);
