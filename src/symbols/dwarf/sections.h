/*
 * The debug sections of one file. They are decompressed here and not by libdw, which knows no zstd
 * and would inflate them all at once.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/dwarf/forms.h"
#include "symbols/elf/contents.h"

enum hl_dwarf_section {
    /* These are read unit by unit. */
    HL_DEBUG_INFO,
    HL_DEBUG_LINE,
    HL_DEBUG_LOCLISTS,
    /* Skimming needs these. */
    HL_DEBUG_ABBREV,
    HL_DEBUG_STR,
    HL_DEBUG_STR_OFFSETS,
    HL_DEBUG_LINE_STR,
    HL_DEBUG_ADDR,
    HL_DEBUG_TYPES,
    /* Only libdw reads these. */
    HL_DEBUG_LOC,
    HL_DEBUG_RANGES,
    HL_DEBUG_RNGLISTS,
    HL_DEBUG_FRAME,
    /* Only a .dwp package has this. */
    HL_DEBUG_CU_INDEX,
    HL_DEBUG_SECTION_COUNT,
};

/* Zeroed is closed. */
struct hl_dwarf_sections {
    struct hl_elf elf;
    struct hl_section_contents of[HL_DEBUG_SECTION_COUNT];
    const struct hl_dwarf_sections *supplementary; /* may be NULL */
};

/* Without ".debug_" or ".dwo". */
const char *hl_dwarf_section_name(enum hl_dwarf_section section);

/* HL_DEBUG_SECTION_COUNT for any other. */
enum hl_dwarf_section hl_dwarf_section_of(const struct hl_elf_section *section);

/* Finds the sections of `elf`, which the caller has opened. It must not move afterwards. */
bool hl_dwarf_sections_open(struct hl_dwarf_sections *sections, struct hl_error *error);

/* Those of a split unit, whose file libdw owns and is of the same kind as `elf`. Do not close. */
const struct hl_dwarf_sections *hl_dwarf_sections_view(struct hl_dwarf_sections *view, Dwarf *split,
                                                       const struct hl_elf *elf);

/* Loads the whole of each section from `first` to `last`. */
bool hl_dwarf_sections_load(struct hl_dwarf_sections *sections, enum hl_dwarf_section first,
                            enum hl_dwarf_section last, struct hl_error *error);

/* Makes libdw see other bytes for a section. Their size must not change once it has a handle. */
void hl_dwarf_section_show(Elf_Scn *section, const void *bytes, size_t size);

/* A libdw handle that sees whatever is loaded, now or later. End it before closing the sections. */
Dwarf *hl_dwarf_sections_begin(struct hl_dwarf_sections *sections, struct hl_error *error);

/* The text of a value of any string form but the indexed ones; otherwise NULL. */
const char *hl_dwarf_sections_string(const struct hl_dwarf_sections *sections,
                                     struct hl_form_value value);

void hl_dwarf_sections_close(struct hl_dwarf_sections *sections);
