/* Reads .symtab and .dynsym. Names point into the file, which must stay open. */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/symbol_table.h"

struct hl_symbol_section {
    Elf_Data *entries;
    size_t count;
    const char *strings;
    size_t strings_size;
};

/* False when the section is not a sound symbol table. */
bool hl_symbol_section_open(struct hl_symbol_section *symbols, const struct hl_elf *elf,
                            Elf_Scn *section);

/* The entry's name, or NULL when it has none. */
const char *hl_symbol_section_get(const struct hl_symbol_section *symbols, size_t index,
                                  GElf_Sym *entry);

struct hl_elf_symbols {
    struct hl_symbol_table placed;
    struct hl_symbol_table thread_local; /* by offset in the object's block */
};

/*
 * Adds the functions, variables and labels in the section of `type`, SHT_SYMTAB or SHT_DYNSYM.
 * `binary` is the file that ran, which may be `elf`. False when memory runs out.
 */
bool hl_elf_symbols_add(struct hl_elf_symbols *symbols, const struct hl_elf *elf, unsigned type,
                        const struct hl_elf *binary);

/* Labels that no programmer wrote: ".L5", and the mapping symbols "$x" and "$d.1". */
bool hl_is_assembler_label(const char *name);
