#include "symbols/dwarf/units.h"

#include <dwarf.h>

#include "symbols/dwarf/entry.h"
#include "symbols/dwarf/split.h"

bool hl_ranges_add(const struct hl_debug_info *info, struct hl_entry_ranges *ranges,
                   Dwarf_Die *entry)
{
    struct hl_entry_range range = {.entry = *entry};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(entry, next, &base, &range.start, &range.end)) > 0;) {
        if (range.start >= info->first_code && range.start < range.end &&
            !hl_array_push(ranges, range))
            return false;
    }
    return true;
}

static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
    const struct hl_entry_range *left = left_pointer;
    const struct hl_entry_range *right = right_pointer;
    /* Of the units that share one copy of a template, the first in the file supplied it. */
    return left->start != right->start
               ? HL_COMPARE(left->start, right->start)
               : HL_COMPARE(hl_entry_key(&right->entry), hl_entry_key(&left->entry));
}

void hl_ranges_sort(struct hl_entry_ranges *ranges)
{
    hl_array_sort(ranges, compare_ranges);
}

Dwarf_Die *hl_ranges_find(const struct hl_entry_ranges *ranges, uint64_t address)
{
    size_t after = hl_partition_point(i, ranges->count, ranges->items[i].start <= address);
    return after > 0 && address < ranges->items[after - 1].end ? &ranges->items[after - 1].entry
                                                               : NULL;
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static void list_ranges(struct hl_debug_info *info)
{
    info->has_unit_ranges = true;
    for (size_t i = 0; i < info->units.count; i++) {
        if (!hl_ranges_add(info, &info->unit_ranges, &info->units.items[i].entry))
            hl_debug_info_out_of_memory(info);
    }
    hl_ranges_sort(&info->unit_ranges);
}

struct hl_unit *hl_unit_at(struct hl_debug_info *info, uint64_t address)
{
    if (!info->has_unit_ranges)
        list_ranges(info);
    const Dwarf_Die *entry = hl_ranges_find(&info->unit_ranges, address);
    if (!entry)
        return NULL;
    struct hl_unit *units = info->units.items;
    return &units[hl_partition_point(i, info->units.count,
                                     hl_entry_key(&units[i].entry) < hl_entry_key(entry))];
}

Dwarf_Die *hl_unit_contents(struct hl_debug_info *info, struct hl_unit *unit)
{
    if (unit->contents.addr)
        return &unit->contents;
    struct hl_error error;
    if (!hl_dwarf_file_load_code_unit(&info->main, unit->entry.addr, &error))
        hl_debug_info_warn(info, &error);
    unit->contents = hl_is_skeleton(&unit->entry) ? hl_split_open(info, &unit->entry) : unit->entry;
    return &unit->contents;
}

struct hl_line_table *hl_unit_lines(struct hl_debug_info *info, struct hl_unit *unit)
{
    if (unit->has_lines)
        return &unit->lines;
    unit->has_lines = true;
    Dwarf_Attribute attribute;
    uint64_t offset;
    if (dwarf_formudata(dwarf_attr(&unit->entry, DW_AT_stmt_list, &attribute), &offset) != 0)
        return &unit->lines;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_comp_dir, &attribute));
    struct hl_error error;
    struct hl_buffer copy = {0};
    const struct hl_line_source source = {&info->main.sections, &copy, folder, info->first_code};
    if (!hl_dwarf_file_read_lines(&info->main, offset, &copy, &error) ||
        !hl_line_table_read(&unit->lines, &source, &info->object->arena, &error))
        hl_debug_info_warn(info, &error);
    hl_buffer_free(&copy);
    return &unit->lines;
}
