#include "symbols/dwarf/sections.h"

#include <dwarf.h>

#include "base/text.h"

const char *hl_dwarf_section_name(enum hl_dwarf_section section)
{
    static const char *const names[HL_DEBUG_SECTION_COUNT] = {
        [HL_DEBUG_INFO] = "info",
        [HL_DEBUG_LINE] = "line",
        [HL_DEBUG_ABBREV] = "abbrev",
        [HL_DEBUG_STR] = "str",
        [HL_DEBUG_STR_OFFSETS] = "str_offsets",
        [HL_DEBUG_LINE_STR] = "line_str",
        [HL_DEBUG_ADDR] = "addr",
        [HL_DEBUG_TYPES] = "types",
        [HL_DEBUG_LOC] = "loc",
        [HL_DEBUG_LOCLISTS] = "loclists",
        [HL_DEBUG_RANGES] = "ranges",
        [HL_DEBUG_RNGLISTS] = "rnglists",
        [HL_DEBUG_FRAME] = "frame",
        [HL_DEBUG_CU_INDEX] = "cu_index",
    };
    return names[section];
}

/* What follows ".debug_" or ".zdebug_"; NULL for other sections, and for those without contents. */
static const char *short_name(const struct hl_elf_section *section)
{
    bool is_debug =
        hl_starts_with(section->name, ".debug_") || hl_starts_with(section->name, ".zdebug_");
    return is_debug && section->header.sh_type != SHT_NOBITS ? strchr(section->name, '_') + 1
                                                             : NULL;
}

enum hl_dwarf_section hl_dwarf_section_of(const struct hl_elf_section *section)
{
    const char *name = short_name(section);
    for (enum hl_dwarf_section i = 0; name && i < HL_DEBUG_SECTION_COUNT; i++) {
        if (hl_span_is((struct hl_span){name, strcspn(name, ".")}, hl_dwarf_section_name(i)))
            return i;
    }
    return HL_DEBUG_SECTION_COUNT;
}

static struct hl_section_contents *contents_of(struct hl_dwarf_sections *sections,
                                               const struct hl_elf_section *section)
{
    enum hl_dwarf_section kind = hl_dwarf_section_of(section);
    return kind < HL_DEBUG_SECTION_COUNT ? &sections->of[kind] : NULL;
}

bool hl_dwarf_sections_open(struct hl_dwarf_sections *sections, struct hl_error *error)
{
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(&sections->elf, &section)) {
        struct hl_section_contents *contents = contents_of(sections, &section);
        if (contents && !contents->bytes &&
            !hl_contents_open(contents, &sections->elf, &section, error))
            return false;
    }
    return true;
}

const struct hl_dwarf_sections *hl_dwarf_sections_view(struct hl_dwarf_sections *view, Dwarf *split,
                                                       const struct hl_elf *elf)
{
    /* Nothing in such a file is compressed, so this neither fails nor allocates. */
    struct hl_error impossible;
    *view = (struct hl_dwarf_sections){
        .elf = {.handle = dwarf_getelf(split), .header = elf->header, .swapped = elf->swapped}};
    hl_dwarf_sections_open(view, &impossible);
    return view;
}

bool hl_dwarf_sections_load(struct hl_dwarf_sections *sections, enum hl_dwarf_section first,
                            enum hl_dwarf_section last, struct hl_error *error)
{
    for (enum hl_dwarf_section i = first; i <= last; i++) {
        if (!hl_contents_load_all(&sections->of[i], error))
            return false;
    }
    return true;
}

void hl_dwarf_section_show(Elf_Scn *section, const void *bytes, size_t size)
{
    /* libdw reads the first up to elfutils 0.188, and the second since. */
    Elf_Data *views[] = {elf_getdata(section, NULL), elf_rawdata(section, NULL)};
    for (size_t at = 0; at < HL_COUNT(views); at++) {
        if (views[at]) {
            views[at]->d_buf = (void *)bytes;
            views[at]->d_size = size;
        }
    }
}

/* Edits libelf's view of the section, not the file. Without `contents`, hides it. */
static void present(struct hl_elf_section *section, const struct hl_section_contents *contents)
{
    section->header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (!contents)
        section->header.sh_type = SHT_NOBITS;
    /* As plain bytes, or libelf would convert a copy of what it takes for a compression header. */
    Elf_Data *raw = elf_rawdata(section->handle, NULL);
    if (raw)
        raw->d_type = ELF_T_BYTE;
    gelf_update_shdr(section->handle, &section->header);
    if (contents)
        hl_dwarf_section_show(section->handle, contents->bytes, contents->size);
}

Dwarf *hl_dwarf_sections_begin(struct hl_dwarf_sections *sections, struct hl_error *error)
{
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(&sections->elf, &section)) {
        const struct hl_section_contents *contents = contents_of(sections, &section);
        if (short_name(&section) && (!contents || contents->is_copy))
            present(&section, contents);
    }
    Dwarf *dwarf = dwarf_begin_elf(sections->elf.handle, DWARF_C_READ, NULL);
    if (!dwarf)
        hl_error_set(error, HL_ERROR_INPUT, HL_NO_POSITION, "%s", dwarf_errmsg(-1));
    return dwarf;
}

const char *hl_dwarf_sections_string(const struct hl_dwarf_sections *sections,
                                     struct hl_form_value value)
{
    enum hl_dwarf_section section = HL_DEBUG_STR;
    if (value.form == DW_FORM_string)
        return (const char *)value.bytes;
    if (value.form == DW_FORM_line_strp)
        section = HL_DEBUG_LINE_STR;
    else if (value.form == DW_FORM_strp_sup || value.form == DW_FORM_GNU_strp_alt)
        sections = sections->supplementary;
    else if (value.form != DW_FORM_strp)
        return NULL;
    if (!sections)
        return NULL;
    struct hl_cursor text = hl_contents_at(&sections->of[section], value.number);
    return hl_read_string(&text);
}

void hl_dwarf_sections_close(struct hl_dwarf_sections *sections)
{
    for (size_t i = 0; i < HL_DEBUG_SECTION_COUNT; i++)
        hl_contents_free(&sections->of[i]);
    hl_elf_close(&sections->elf);
}
