/*
 * A unit's table of source lines. libdw merges all of its sequences, so that those of functions
 * which the linker discarded, left at address 0, come to lie over real code.
 */
#pragma once

#include "base/arena.h"
#include "symbols/dwarf/sections.h"
#include "symbols/source_frame.h"

/* Zeroed is empty. */
struct hl_line_table {
    HL_ARRAY(struct hl_line_row) rows;
    HL_ARRAY(struct hl_line_sequence) sequences;
    HL_ARRAY(const char *) folders;
    HL_ARRAY(struct hl_line_file) files;
};

/*
 * Leaves out the sequences that start below `first_code`. `folder` is where the unit was compiled,
 * or NULL.
 */
bool hl_line_table_read(struct hl_line_table *table, const struct hl_dwarf_sections *sections,
                        uint64_t offset, const char *folder, uint64_t first_code,
                        struct hl_error *error);

/* The path of a file by its number, or NULL. It is made in `arena`, once. */
const char *hl_line_table_file(struct hl_line_table *table, uint64_t number,
                               struct hl_arena *arena);

bool hl_line_table_find(struct hl_line_table *table, uint64_t address, struct hl_arena *arena,
                        struct hl_source_line *line);

void hl_line_table_free(struct hl_line_table *table);
