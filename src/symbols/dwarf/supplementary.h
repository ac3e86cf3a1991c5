/* The link from a debug file to the one into which dwz moved what several had in common. */
#pragma once

#include "symbols/dwarf/sections.h"

/* DWARF 5 has a section for this, and dwz an older one of its own. False when there is neither. */
bool hl_supplementary_link(const struct hl_elf *elf, const char **name, struct hl_binary_id *id);

/*
 * libdw 0.188 follows DWARF 5's references into the wrong file. This changes them, in memory, to
 * the GNU form with the same meaning. It loads all units of a file that has them.
 */
bool hl_supplementary_convert_references(struct hl_dwarf_sections *sections,
                                         struct hl_error *error);
