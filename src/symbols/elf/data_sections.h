/* What the section headers say about data that symbols name badly or not at all. */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/symbol_table.h"

/* The global offset table: .got and .got.plt. */
struct hl_got {
    struct {
        uint64_t start, size;
    } parts[2];
};

struct hl_got hl_got_find(const struct hl_elf *elf);
bool hl_got_holds(const struct hl_got *got, uint64_t address);

/* Ends each data symbol that has no size, such as _DYNAMIC, with its section. */
void hl_clip_data_symbols(struct hl_symbol_table *table, const struct hl_elf *elf);
