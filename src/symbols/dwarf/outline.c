#include "symbols/dwarf/outline.h"

static bool holds(const struct hl_section_contents *section, const void *place)
{
    return (uintptr_t)place - (uintptr_t)section->bytes < section->size;
}

static bool skim_outline(struct hl_debug_info *info, Dwarf_Die *entry,
                         struct hl_unit_outline *outline)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(entry->cu);
    struct hl_dwarf_sections split;
    struct hl_raw_unit unit = {.place = (const uint8_t *)entry->addr - dwarf_cuoffset(entry)};
    if (dwarf == info->main.dwarf)
        unit.sections = &info->main.sections;
    else if (dwarf == info->supplementary.dwarf)
        unit.sections = &info->supplementary.sections;
    else
        unit.sections = hl_dwarf_sections_view(&split, dwarf, &info->main.sections.elf);

    unit.is_in_debug_types = holds(&unit.sections->of[HL_DEBUG_TYPES], unit.place);
    const struct hl_section_contents *section =
        &unit.sections->of[unit.is_in_debug_types ? HL_DEBUG_TYPES : HL_DEBUG_INFO];
    struct hl_cursor rest =
        hl_contents_at(section, (uintptr_t)unit.place - (uintptr_t)section->bytes);
    unit.bytes = hl_read_unit(&rest);
    return hl_skim_outline(&info->main.skimmer, &unit, &info->object->arena, outline);
}

const struct hl_unit_outline *hl_outline_of(struct hl_debug_info *info, Dwarf_Die *entry)
{
    bool added;
    struct hl_unit_outline *outline =
        hl_map_insert(&info->outlines, &(uint64_t){(uintptr_t)entry->cu}, &added);
    if (!outline || (added && !skim_outline(info, entry, outline)))
        hl_debug_info_out_of_memory(info);
    return outline;
}

size_t hl_outline_scopes_around(struct hl_debug_info *info, Dwarf_Die *entry, Dwarf_Die *scopes,
                                size_t capacity)
{
    const struct hl_unit_outline *outline = hl_outline_of(info, entry);
    if (!outline)
        return 0;
    const struct hl_outline_scope *list = outline->scopes;
    uint64_t offset = dwarf_cuoffset(entry);
    size_t innermost = hl_partition_point(i, outline->scope_count, list[i].start < offset);
    while (innermost > 0 && list[innermost - 1].end <= offset)
        innermost = list[innermost - 1].parent;

    size_t count = 0;
    for (size_t at = innermost; at > 0; at = list[at - 1].parent)
        count++;
    for (size_t at = innermost, place = count; at > 0; at = list[at - 1].parent) {
        if (--place < capacity)
            scopes[place] = hl_outline_entry(outline, entry->cu, list[at - 1].start);
    }
    return HL_MIN(count, capacity);
}
