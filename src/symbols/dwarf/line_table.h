/*
 * A unit's table of source lines. libdw merges all of its sequences, so that those of functions
 * which the linker discarded, left at address 0, come to lie over real code.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "symbols/dwarf/sections.h"
#include "symbols/source_frame.h"

/* Zeroed is empty. */
struct hl_line_table {
    HL_ARRAY(struct hl_line_row) rows;
    HL_ARRAY(struct hl_line_sequence) sequences;
    HL_ARRAY(const char *) folders;
    HL_ARRAY(struct hl_line_file) files;
};

struct hl_line_source {
    const struct hl_dwarf_sections *sections; /* for their strings */
    const struct hl_buffer *bytes;            /* needed only while they are read */
    const char *folder;                       /* where the unit was compiled, or NULL */
    uint64_t first_code;                      /* sequences that start below it are left out */
};

bool hl_line_table_read(struct hl_line_table *table, const struct hl_line_source *source,
                        struct hl_arena *arena, struct hl_error *error);

/* The path of a file by its number, or NULL. It is made in `arena`, once. */
const char *hl_line_table_file(struct hl_line_table *table, uint64_t number,
                               struct hl_arena *arena);

bool hl_line_table_find(struct hl_line_table *table, uint64_t address, struct hl_arena *arena,
                        struct hl_source_line *line);

void hl_line_table_free(struct hl_line_table *table);
