/*
 * The table of functions and lines that Go's runtime needs for its stack traces, and that stripping
 * therefore leaves: .gopclntab, in the formats of Go 1.2, 1.16, 1.18 and 1.20.
 */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/source_frame.h"
#include "symbols/symbol_table.h"

/* Zeroed is none. The cursors start at their parts, and all reach to the end of the section. */
struct hl_go_table {
    unsigned format; /* the minor version of the Go that brought it */
    uint8_t instruction_size, pointer_size;
    uint64_t function_count;
    uint64_t text_start;
    struct hl_cursor functions, descriptions, names, units, files, programs;
};

/* A file that has none is HL_ERROR_NOT_FOUND. The table points into the file. */
bool hl_go_table_open(struct hl_go_table *table, const struct hl_elf *elf, struct hl_error *error);

/* False when memory runs out. */
bool hl_go_table_add_functions(const struct hl_go_table *table, struct hl_symbol_table *symbols);

bool hl_go_table_line(const struct hl_go_table *table, uint64_t address,
                      struct hl_source_line *line);
