#include "symbols/elf/got_entries.h"

#include "base/cursor.h"
#include "symbols/elf/symbol_section.h"

static const struct relocation_types {
    unsigned machine;
    unsigned global, relative, thread_distance, thread_index;
} known_types[] = {
    {EM_X86_64, R_X86_64_GLOB_DAT, R_X86_64_RELATIVE, R_X86_64_TPOFF64, R_X86_64_DTPMOD64},
    {EM_AARCH64, R_AARCH64_GLOB_DAT, R_AARCH64_RELATIVE, R_AARCH64_TLS_TPREL, R_AARCH64_TLS_DTPMOD},
};

/* Without a symbol, the linker has written the offset into the index's second word. */
static bool read_linked_offset(const struct hl_elf *elf, struct hl_got_entry *entry)
{
    struct hl_elf_section got;
    Elf_Data *data = hl_elf_find_section(elf, ".got", &got) ? elf_getdata(got.handle, NULL) : NULL;
    if (!data || !data->d_buf)
        return false;
    struct hl_cursor cursor = hl_cursor_over(data->d_buf, data->d_size, false);
    hl_cursor_bytes(&cursor, entry->address - got.header.sh_addr + sizeof(uint64_t));
    entry->target = hl_cursor_u64(&cursor);
    return !cursor.overrun;
}

static bool read_entry(const struct hl_elf *elf, const struct relocation_types *types,
                       const struct hl_symbol_section *symbols, const GElf_Rela *relocation,
                       struct hl_got_entry *entry)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
    enum hl_got_kind kind = type == types->thread_distance ? HL_GOT_THREAD_DISTANCE
                            : type == types->thread_index  ? HL_GOT_THREAD_INDEX
                                                           : HL_GOT_ADDRESS;
    GElf_Sym symbol = {0};
    if (kind == HL_GOT_ADDRESS && type != types->global && type != types->relative)
        return false;
    if (index != 0 &&
        (!hl_symbol_section_get(symbols, index, &symbol) || symbol.st_shndx == SHN_UNDEF))
        return false;
    *entry = (struct hl_got_entry){relocation->r_offset,
                                   symbol.st_value + (uint64_t)relocation->r_addend, kind};
    return kind != HL_GOT_THREAD_INDEX || index != 0 || read_linked_offset(elf, entry);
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
            read_entry(elf, types, &symbols, &relocation, &entry) && !hl_array_push(entries, entry))
            return false;
    }
    hl_array_sort(entries, compare_entries);
    return true;
}
