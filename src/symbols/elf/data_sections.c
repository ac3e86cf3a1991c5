#include "symbols/elf/data_sections.h"

struct hl_got hl_got_find(const struct hl_elf *elf)
{
    static const char *const names[] = {".got", ".got.plt"};
    struct hl_got got = {0};
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        for (size_t i = 0; i < HL_COUNT(names); i++) {
            if (strcmp(section.name, names[i]) == 0) {
                got.parts[i].start = section.header.sh_addr;
                got.parts[i].size = section.header.sh_size;
            }
        }
    }
    return got;
}

bool hl_got_holds(const struct hl_got *got, uint64_t address)
{
    return address - got->parts[0].start < got->parts[0].size ||
           address - got->parts[1].start < got->parts[1].size;
}

void hl_clip_data_symbols(struct hl_symbol_table *table, const struct hl_elf *elf)
{
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        const GElf_Shdr *header = &section.header;
        if ((header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) != SHF_ALLOC)
            continue;
        /* Only the last symbol of a section can reach beyond it. */
        uint64_t end = header->sh_addr + header->sh_size;
        size_t count = hl_partition_point(i, table->count, table->items[i].address < end);
        struct hl_symbol *last = count > 0 ? &table->items[count - 1] : NULL;
        if (last && last->stretched && last->address >= header->sh_addr)
            last->size = HL_MIN(last->size, end - last->address);
    }
}
