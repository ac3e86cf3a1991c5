/* The dynamic section of a module that is loaded: its symbols and its relocations. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct hl_dynamic {
    uintptr_t bias;
    ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash;
    const Elf_Symndx *hash;
    const ElfW(Half) * versions;
    struct hl_relocations {
        const ElfW(Rela) * items;
        size_t count;
    } data, calls;
};

struct hl_dynamic hl_dynamic_read(uintptr_t bias, const ElfW(Dyn) * section);

/* The definition after `previous`, or the first for NULL. A name has one for each version. */
ElfW(Sym) *
    hl_dynamic_next(const struct hl_dynamic *dynamic, const char *name, const ElfW(Sym) * previous);

/* The address of the default version; NULL if there is none, or it is resolved at run time. */
void *hl_dynamic_find(const struct hl_dynamic *dynamic, const char *name);
