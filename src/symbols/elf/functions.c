#include "symbols/elf/functions.h"

#include "symbols/elf/go_table.h"
#include "symbols/elf/plt.h"
#include "symbols/elf/symbol_section.h"

static bool add_frames(struct hl_boundaries *boundaries, const struct hl_elf *elf)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(elf, ".eh_frame", &section))
        return true;
    struct hl_cursor contents = hl_elf_contents(elf, &section);
    return contents.left == 0 ||
           hl_boundaries_add_frames(boundaries, contents, section.header.sh_addr,
                                    elf->header.e_ident);
}

/* Go, and C built without unwind tables, have only these. */
static bool add_symbols(struct hl_boundaries *boundaries, const struct hl_elf *elf)
{
    size_t frame_count = boundaries->count;
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        struct hl_symbol_section symbols;
        if ((section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) ||
            !hl_symbol_section_open(&symbols, elf, section.handle))
            continue;
        for (size_t i = 0; i < symbols.count; i++) {
            GElf_Sym symbol;
            struct hl_boundaries frames = {.items = boundaries->items, .count = frame_count};
            if (hl_symbol_section_get(&symbols, i, &symbol) &&
                GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                symbol.st_size > 0 && !hl_boundaries_find(&frames, symbol.st_value) &&
                !hl_array_push(boundaries, (struct hl_code_range){symbol.st_value, symbol.st_size}))
                return false;
        }
    }
    return true;
}

static bool add_stripped_go(struct hl_boundaries *boundaries, const struct hl_elf *elf)
{
    struct hl_elf_section section;
    struct hl_go_table table;
    struct hl_error ignored;
    if (hl_elf_find_section(elf, ".symtab", &section) || !hl_go_table_open(&table, elf, &ignored))
        return true;
    struct hl_symbol_table functions = {0};
    size_t known_count = boundaries->count;
    bool done = hl_go_table_add_functions(&table, &functions);
    for (size_t i = 0; done && i < functions.count; i++) {
        const struct hl_symbol *function = &functions.items[i];
        struct hl_boundaries known = {.items = boundaries->items, .count = known_count};
        if (function->size > 0 && !hl_boundaries_find(&known, function->address))
            done = hl_array_push(boundaries,
                                 (struct hl_code_range){function->address, function->size});
    }
    hl_array_free(&functions);
    hl_boundaries_sort(boundaries);
    return done;
}

/* Only some linkers write frames for their stubs, and none does for aarch64. */
static bool add_stubs(struct hl_boundaries *boundaries, const struct hl_elf *elf)
{
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        struct hl_code_range stubs = {section.header.sh_addr, section.header.sh_size};
        if (!hl_is_plt(&section) || stubs.size == 0 ||
            hl_boundaries_find(boundaries, stubs.start) ||
            hl_boundaries_find(boundaries, stubs.start + stubs.size - 1))
            continue;
        if (!hl_array_push(boundaries, stubs))
            return false;
        hl_boundaries_sort(boundaries);
    }
    return true;
}

bool hl_elf_read_boundaries(const struct hl_elf *elf, struct hl_boundaries *boundaries)
{
    if (!add_frames(boundaries, elf))
        return false;
    hl_boundaries_sort(boundaries);
    size_t frame_count = boundaries->count;
    if (!add_symbols(boundaries, elf))
        return false;
    if (boundaries->count > frame_count)
        hl_boundaries_sort(boundaries);
    return add_stubs(boundaries, elf) && add_stripped_go(boundaries, elf);
}

const struct hl_architecture *hl_elf_decoder(const struct hl_elf *elf)
{
    const struct hl_architecture *architecture = hl_architecture_of(elf->header.e_machine);
    return architecture && architecture->decode && elf->header.e_ident[EI_CLASS] == ELFCLASS64
               ? architecture
               : NULL;
}

struct hl_code_range hl_elf_fixed_range(const struct hl_elf *elf,
                                        const struct hl_segments *segments)
{
    if (elf->header.e_type != ET_EXEC || segments->loaded.count == 0)
        return (struct hl_code_range){0};
    const struct hl_elf_segment *first = segments->loaded.items;
    const struct hl_elf_segment *last = first + segments->loaded.count - 1;
    return (struct hl_code_range){first->address,
                                  last->address + last->memory_size - first->address};
}
