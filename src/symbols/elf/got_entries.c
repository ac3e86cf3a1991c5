#include "symbols/elf/got_entries.h"

#include "symbols/elf/symbol_section.h"

static const struct relocation_types {
    unsigned machine;
    unsigned global, relative, thread_local;
} known_types[] = {
    {EM_X86_64, R_X86_64_GLOB_DAT, R_X86_64_RELATIVE, R_X86_64_TPOFF64},
    {EM_AARCH64, R_AARCH64_GLOB_DAT, R_AARCH64_RELATIVE, R_AARCH64_TLS_TPREL},
};

static bool read_entry(const struct relocation_types *types,
                       const struct hl_symbol_section *symbols, const GElf_Rela *relocation,
                       struct hl_got_entry *entry)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
    GElf_Sym symbol = {0};
    if (type != types->global && type != types->relative && type != types->thread_local)
        return false;
    if (index != 0 &&
        (!hl_symbol_section_get(symbols, index, &symbol) || symbol.st_shndx == SHN_UNDEF))
        return false;
    *entry = (struct hl_got_entry){relocation->r_offset,
                                   symbol.st_value + (uint64_t)relocation->r_addend,
                                   type == types->thread_local};
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_got_entry *)left)->address,
                      ((const struct hl_got_entry *)right)->address);
}

bool hl_got_entries_read(struct hl_got_entries *entries, const struct hl_elf *elf,
                         const struct hl_got *got)
{
    const struct relocation_types *types = NULL;
    for (size_t i = 0; i < HL_COUNT(known_types); i++)
        types = known_types[i].machine == elf->header.e_machine ? &known_types[i] : types;
    struct hl_elf_section section;
    struct hl_symbol_section symbols;
    if (!types || !hl_elf_find_section(elf, ".rela.dyn", &section) ||
        !hl_symbol_section_open(&symbols, elf, elf_getscn(elf->handle, section.header.sh_link)))
        return true;

    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Rela relocation;
    struct hl_got_entry entry;
    for (int i = 0; data && i < INT32_MAX && gelf_getrela(data, i, &relocation); i++) {
        if (hl_got_holds(got, relocation.r_offset) &&
            read_entry(types, &symbols, &relocation, &entry) && !hl_array_push(entries, entry))
            return false;
    }
    hl_array_sort(entries, compare_entries);
    return true;
}
