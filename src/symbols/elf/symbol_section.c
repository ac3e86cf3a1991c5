#include "symbols/elf/symbol_section.h"

enum section_use { UNUSED, TYPED_SYMBOLS, ALL_SYMBOLS };

struct reading {
    const struct hl_elf *elf;
    HL_ARRAY(uint8_t) uses; /* an enum section_use for each section */
    uint64_t descriptors_address;
    struct hl_cursor descriptors;
};

bool hl_symbol_section_open(struct hl_symbol_section *symbols, const struct hl_elf *elf,
                            Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        return false;
    Elf_Data *entries = elf_getdata(section, NULL);
    const Elf_Data *strings = elf_rawdata(elf_getscn(elf->handle, header.sh_link), NULL);
    size_t entry_size = gelf_fsize(elf->handle, ELF_T_SYM, 1, EV_CURRENT);
    if (!entries || entry_size == 0 || !strings || !strings->d_buf || strings->d_size == 0)
        return false;
    *symbols = (struct hl_symbol_section){
        .entries = entries,
        .count = HL_MIN(entries->d_size / entry_size, INT32_MAX),
        .strings = strings->d_buf,
        .strings_size = strings->d_size,
    };
    /* With this checked, no name needs to be read, or even paged in, until it is shown. */
    return symbols->strings[symbols->strings_size - 1] == '\0';
}

const char *hl_symbol_section_get(const struct hl_symbol_section *symbols, size_t index,
                                  GElf_Sym *entry)
{
    if (index >= symbols->count || !gelf_getsym(symbols->entries, (int)index, entry) ||
        entry->st_name == 0 || entry->st_name >= symbols->strings_size)
        return NULL;
    return symbols->strings + entry->st_name;
}

bool hl_is_assembler_label(const char *name)
{
    if (name[0] == '.')
        return name[1] == 'L';
    return name[0] == '$' && name[1] != '\0' && strchr("adtx", name[1]) &&
           (name[2] == '\0' || name[2] == '.' || strncmp(name + 2, "rv", 2) == 0);
}

static bool classify_sections(struct reading *reading)
{
    bool relocatable = reading->elf->header.e_type == ET_REL;
    bool seen_code = false;
    struct hl_elf_section section = {0};
    if (!hl_array_push(&reading->uses, UNUSED))
        return false;
    while (hl_elf_next_section(reading->elf, &section)) {
        bool code = (section.header.sh_flags & SHF_EXECINSTR) && section.header.sh_size > 0;
        enum section_use use = UNUSED;
        /* Of a kernel module, only the first code section has a known place: the very start. */
        if (relocatable ? code && !seen_code && !strstr(section.name, "init")
                        : (section.header.sh_flags & SHF_ALLOC) != 0) {
            bool takes_labels = strstr(section.name, "text") || strstr(section.name, "data");
            use = takes_labels ? ALL_SYMBOLS : TYPED_SYMBOLS;
            seen_code |= code;
        }
        if (!hl_array_push(&reading->uses, (uint8_t)use))
            return false;
    }
    return true;
}

static bool is_wanted(const struct reading *reading, const GElf_Sym *entry, const char *name)
{
    if (entry->st_shndx >= SHN_LORESERVE || entry->st_shndx >= reading->uses.count)
        return false;
    enum section_use use = reading->uses.items[entry->st_shndx];
    unsigned visibility = GELF_ST_VISIBILITY(entry->st_other);
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
    case STT_TLS:
        return use != UNUSED;
    case STT_NOTYPE:
        return use == ALL_SYMBOLS && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
               !hl_is_assembler_label(name);
    default:
        return false;
    }
}

/* In the first 64-bit PowerPC ABI a function's symbol names a descriptor that points to its code.
 */
static void find_descriptors(struct reading *reading, const struct hl_elf *binary)
{
    struct hl_elf_section section;
    if (binary->header.e_machine == EM_PPC64 && hl_elf_find_section(binary, ".opd", &section)) {
        reading->descriptors_address = section.header.sh_addr;
        reading->descriptors = hl_elf_contents(binary, &section);
    }
}

static uint64_t code_address(const struct reading *reading, uint64_t value)
{
    if (reading->elf->header.e_machine == EM_ARM)
        return value & ~UINT64_C(1); /* the low bit selects Thumb */
    if (value - reading->descriptors_address >= reading->descriptors.left)
        return value;
    struct hl_cursor descriptor = reading->descriptors;
    hl_cursor_bytes(&descriptor, value - reading->descriptors_address);
    return hl_cursor_u64(&descriptor);
}

static bool add_section(struct hl_elf_symbols *symbols, const struct reading *reading,
                        const struct hl_symbol_section *section)
{
    if (!hl_array_reserve(&symbols->placed, section->count))
        return false;
    for (size_t i = 0; i < section->count; i++) {
        GElf_Sym entry;
        const char *name = hl_symbol_section_get(section, i, &entry);
        if (!name || !is_wanted(reading, &entry, name))
            continue;
        struct hl_symbol symbol = {
            .address = entry.st_value,
            .size = entry.st_size,
            .name = name,
            .type = GELF_ST_TYPE(entry.st_info),
            .binding = GELF_ST_BIND(entry.st_info),
        };
        if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
            symbol.address = code_address(reading, symbol.address);
        if (symbol.type != STT_TLS)
            symbols->placed.items[symbols->placed.count++] = symbol;
        else if (symbol.size > 0 && !hl_array_push(&symbols->thread_local, symbol))
            return false;
    }
    return true;
}

bool hl_elf_symbols_add(struct hl_elf_symbols *symbols, const struct hl_elf *elf, unsigned type,
                        const struct hl_elf *binary)
{
    struct hl_elf_section section = {0};
    struct hl_symbol_section entries;
    do {
        if (!hl_elf_next_section(elf, &section))
            return true;
    } while (section.header.sh_type != type);
    if (!hl_symbol_section_open(&entries, elf, section.handle))
        return true;

    struct reading reading = {.elf = elf};
    find_descriptors(&reading, binary);
    bool added = classify_sections(&reading) && add_section(symbols, &reading, &entries);
    hl_array_free(&reading.uses);
    return added;
}
