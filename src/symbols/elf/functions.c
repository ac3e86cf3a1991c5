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

/* Assembly often gives a function no type. Its inner labels have none either, but are local. */
static bool may_be_function(const GElf_Sym *symbol)
{
    bool is_entry = symbol->st_info == GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE) && symbol->st_size == 0;
    return (is_entry || GELF_ST_TYPE(symbol->st_info) == STT_FUNC) && symbol->st_shndx != SHN_UNDEF;
}

/* Up to the end of its section, if that holds code; otherwise 0. */
static uint64_t room_after(const struct hl_elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    bool is_code = symbol->st_shndx < SHN_LORESERVE &&
                   gelf_getshdr(elf_getscn(elf->handle, symbol->st_shndx), &header) &&
                   header.sh_flags & SHF_EXECINSTR &&
                   symbol->st_value - header.sh_addr < header.sh_size;
    return is_code ? header.sh_addr + header.sh_size - symbol->st_value : 0;
}

/* Go, and C built without unwind tables, have only these. NASM's have no size. */
static bool add_symbols(struct hl_boundaries *boundaries, struct hl_boundaries *unsized,
                        const struct hl_elf *elf)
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
            if (!hl_symbol_section_get(&symbols, i, &symbol) || !may_be_function(&symbol) ||
                hl_boundaries_find(&frames, symbol.st_value))
                continue;
            struct hl_code_range range = {
                symbol.st_value, symbol.st_size > 0 ? symbol.st_size : room_after(elf, &symbol)};
            if (range.size > 0 && !hl_array_push(symbol.st_size > 0 ? boundaries : unsized, range))
                return false;
        }
    }
    return true;
}

/* Each is taken to end where the next function starts. */
static bool add_unsized(struct hl_boundaries *boundaries, struct hl_boundaries *unsized)
{
    size_t known_count = boundaries->count;
    hl_boundaries_sort(unsized);
    for (size_t at = 0; at < unsized->count; at++) {
        const struct hl_boundaries known = {.items = boundaries->items, .count = known_count};
        struct hl_code_range range = unsized->items[at];
        size_t next = hl_partition_point(i, known.count, known.items[i].start <= range.start);
        if (next < known.count)
            range.size = HL_MIN(range.size, known.items[next].start - range.start);
        if (at + 1 < unsized->count)
            range.size = HL_MIN(range.size, unsized->items[at + 1].start - range.start);
        if (range.size > 0 && !hl_boundaries_find(&known, range.start) &&
            !hl_array_push(boundaries, range))
            return false;
    }
    if (boundaries->count > known_count)
        hl_boundaries_sort(boundaries);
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
    struct hl_boundaries unsized = {0};
    bool done = add_symbols(boundaries, &unsized, elf);
    if (boundaries->count > frame_count)
        hl_boundaries_sort(boundaries);
    done = done && add_stubs(boundaries, elf) && add_stripped_go(boundaries, elf) &&
           add_unsized(boundaries, &unsized);
    hl_array_free(&unsized);
    return done;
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
