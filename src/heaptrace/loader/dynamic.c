#include "heaptrace/loader/dynamic.h"

#include <string.h>

enum { HIDDEN_VERSION = 0x8000 };

struct hl_dynamic hl_dynamic_read(uintptr_t bias, const ElfW(Dyn) * section)
{
    struct hl_dynamic dynamic = {bias};
    for (; section && section->d_tag != DT_NULL; section++) {
        /* glibc adds the bias in place, and musl does not. */
        uintptr_t value = section->d_un.d_val;
        void *pointer = (void *)(value < bias ? value + bias : value);
        switch (section->d_tag) {
        case DT_SYMTAB:
            dynamic.symbols = pointer;
            break;
        case DT_STRTAB:
            dynamic.strings = pointer;
            break;
        case DT_GNU_HASH:
            dynamic.gnu_hash = pointer;
            break;
        case DT_HASH:
            dynamic.hash = pointer;
            break;
        case DT_VERSYM:
            dynamic.versions = pointer;
            break;
        case DT_RELA:
            dynamic.data.items = pointer;
            break;
        case DT_RELASZ:
            dynamic.data.count = value / sizeof(ElfW(Rela));
            break;
        case DT_JMPREL:
            dynamic.calls.items = pointer;
            break;
        case DT_PLTRELSZ:
            dynamic.calls.count = value / sizeof(ElfW(Rela));
            break;
        default:
            break;
        }
    }
    return dynamic;
}

/* Both give the first index of the name's chain, or 0. */
static size_t gnu_chain(const uint32_t *table, const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    const uint32_t *buckets = (const uint32_t *)((const uintptr_t *)(table + 4) + table[2]);
    return table[0] ? buckets[hash % table[0]] : 0;
}

static size_t sysv_chain(const Elf_Symndx *table, const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return table[0] ? table[2 + hash % table[0]] : 0;
}

static size_t next_in_chain(const struct hl_dynamic *dynamic, size_t index)
{
    const uint32_t *gnu = dynamic->gnu_hash;
    if (!gnu)
        return dynamic->hash[2 + dynamic->hash[0] + index];
    const uint32_t *hashes = (const uint32_t *)((const uintptr_t *)(gnu + 4) + gnu[2]) + gnu[0];
    return hashes[index - gnu[1]] & 1 ? 0 : index + 1;
}

ElfW(Sym) *
    hl_dynamic_next(const struct hl_dynamic *dynamic, const char *name, const ElfW(Sym) * previous)
{
    if (!dynamic->symbols || !dynamic->strings || (!dynamic->gnu_hash && !dynamic->hash))
        return NULL;
    size_t index = previous ? next_in_chain(dynamic, (size_t)(previous - dynamic->symbols))
                   : dynamic->gnu_hash ? gnu_chain(dynamic->gnu_hash, name)
                                       : sysv_chain(dynamic->hash, name);
    for (; index != 0; index = next_in_chain(dynamic, index)) {
        ElfW(Sym) *symbol = &dynamic->symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(dynamic->strings + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

void *hl_dynamic_find(const struct hl_dynamic *dynamic, const char *name)
{
    for (const ElfW(Sym) *symbol = NULL; (symbol = hl_dynamic_next(dynamic, name, symbol));) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC &&
            !(dynamic->versions && (dynamic->versions[symbol - dynamic->symbols] & HIDDEN_VERSION)))
            return (void *)(dynamic->bias + symbol->st_value);
    }
    return NULL;
}
