#include "unwind/table.h"

#include "base/map.h"
#include "code/architectures.h"
#include "symbols/dwarf/sections.h"
#include "symbols/elf/plt.h"
#include "symbols/elf/segments.h"
#include "unwind/cfi.h"

/* Hand-written start-up code, such as the dynamic linker's, is no longer than this. */
enum { ENTRY_CODE_BYTES = 128 };

static const struct hl_unwind_rule entry_point_rule = {HL_UNWIND_ENTRY_POINT};

struct hl_unwind_table {
    const struct hl_elf *elf;
    const struct hl_architecture *architecture; /* NULL if the file cannot be unwound */
    struct hl_segments segments;
    bool is_go;
    Dwarf_CFI *eh_frame;
    bool has_sought_debug_frame;
    struct hl_dwarf_sections debug_sections; /* its file is borrowed from `elf` */
    Dwarf *dwarf;
    struct hl_map rules; /* by file offset */
    struct hl_arena arena;
};

/* A separate debug file has the headers of the code and of .eh_frame, but not their contents. */
static bool lacks_its_code(const struct hl_elf *elf)
{
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        if (section.header.sh_flags & SHF_EXECINSTR && section.header.sh_type == SHT_NOBITS)
            return true;
    }
    return false;
}

struct hl_unwind_table *hl_unwind_table_new(const struct hl_elf *elf)
{
    struct hl_unwind_table *table = calloc(1, sizeof(*table));
    if (!table || !hl_segments_read(&table->segments, elf)) {
        hl_unwind_table_free(table);
        return NULL;
    }
    struct hl_elf_section section;
    table->elf = elf;
    table->rules = hl_map_make(1, sizeof(const struct hl_unwind_rule *));
    if (elf->header.e_ident[EI_CLASS] == ELFCLASS64 && !lacks_its_code(elf))
        table->architecture = hl_architecture_of(elf->header.e_machine);
    table->is_go = hl_elf_find_section(elf, ".note.go.buildid", &section);
    table->eh_frame = dwarf_getcfi_elf(elf->handle);
    return table;
}

/* libdw would read and inflate every debug section that it sees, so the others are hidden. */
static Dwarf *open_debug_frame(struct hl_dwarf_sections *sections, const struct hl_elf *elf)
{
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        if (hl_dwarf_section_of(&section) != HL_DEBUG_FRAME && strstr(section.name, "debug_")) {
            section.header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section.handle, &section.header);
        }
    }
    struct hl_error unused; /* the stacks are then marked as cut short */
    sections->elf = *elf;
    return hl_dwarf_sections_open(sections, &unused) && sections->of[HL_DEBUG_FRAME].bytes &&
                   hl_dwarf_sections_load(sections, HL_DEBUG_FRAME, HL_DEBUG_FRAME, &unused)
               ? hl_dwarf_sections_begin(sections, &unused)
               : NULL;
}

static Dwarf_CFI *debug_frame(struct hl_unwind_table *table)
{
    if (!table->has_sought_debug_frame)
        table->dwarf = open_debug_frame(&table->debug_sections, table->elf);
    table->has_sought_debug_frame = true;
    return table->dwarf ? dwarf_getcfi(table->dwarf) : NULL;
}

static bool is_in_plt(const struct hl_elf *elf, uint64_t address)
{
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        if (address - section.header.sh_addr < section.header.sh_size && hl_is_plt(&section))
            return true;
    }
    return false;
}

/* Go's CFI knows neither where a goroutine starts nor where it changes stacks. */
static const struct hl_unwind_rule *rule_for_go(struct hl_unwind_table *table,
                                                const struct hl_unwind_rule *rule)
{
    struct hl_unwind_rule *copy = rule && hl_cfi_is_frameless(table->architecture, rule)
                                      ? hl_arena_copy(&table->arena, rule, sizeof(*rule))
                                      : NULL;
    if (!copy)
        return &hl_kept_frame_pointer_rule;
    copy->is_only_for_leaves = true;
    return copy;
}

/* In either of its two instructions, or in the byte before, as the address of a caller is. */
static bool is_signal_return(const struct hl_unwind_table *table, uint64_t file_offset)
{
    const struct hl_signal_return *wanted = table->architecture->sampled->signal_return;
    const uint64_t step = sizeof(wanted->code) / 2, start = (file_offset + 1) / step * step;
    for (uint64_t back = 0; wanted && back <= step && back <= start; back += step) {
        const Elf_Data *code = elf_getdata_rawchunk(table->elf->handle, (int64_t)(start - back),
                                                    sizeof(wanted->code), ELF_T_BYTE);
        if (code && memcmp(code->d_buf, wanted->code, sizeof(wanted->code)) == 0)
            return true;
    }
    return false;
}

static const struct hl_unwind_rule *find_rule(struct hl_unwind_table *table, uint64_t address,
                                              uint64_t file_offset)
{
    const struct hl_architecture *architecture = table->architecture;
    const struct hl_unwind_rule *rule =
        hl_cfi_rule(table->eh_frame, architecture, address, &table->arena);
    if (rule)
        return rule;
    /* lld and mold write no CFI for their stubs. */
    if (is_in_plt(table->elf, address))
        return hl_cfi_frameless_rule(architecture, &table->arena);
    rule = hl_cfi_rule(debug_frame(table), architecture, address, &table->arena);
    if (table->is_go)
        return rule_for_go(table, rule);
    if (rule)
        return rule;
    if (is_signal_return(table, file_offset))
        return hl_cfi_signal_rule(architecture, &table->arena);
    return address - table->elf->header.e_entry < ENTRY_CODE_BYTES ? &entry_point_rule
                                                                   : &hl_frame_pointer_rule;
}

const struct hl_unwind_rule *hl_unwind_table_rule(struct hl_unwind_table *table,
                                                  uint64_t file_offset)
{
    const struct hl_unwind_rule **known = hl_map_insert(&table->rules, &file_offset, NULL);
    uint64_t address;
    if (known && !*known)
        *known = table->architecture && table->architecture->sampled &&
                         hl_segments_address(&table->segments, file_offset, &address)
                     ? find_rule(table, address, file_offset)
                     : &hl_unknown_rule;
    return known ? *known : &hl_unknown_rule;
}

void hl_unwind_table_free(struct hl_unwind_table *table)
{
    if (!table)
        return;
    dwarf_cfi_end(table->eh_frame);
    dwarf_end(table->dwarf);
    hl_contents_free(&table->debug_sections.of[HL_DEBUG_FRAME]);
    hl_array_free(&table->segments.loaded);
    hl_map_free(&table->rules);
    hl_arena_free(&table->arena);
    free(table);
}
