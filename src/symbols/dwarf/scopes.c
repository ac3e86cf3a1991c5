#include "symbols/dwarf/scopes.h"

#include <dwarf.h>

#include "symbols/demangle.h"

static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
    const struct hl_entry_range *left = left_pointer;
    const struct hl_entry_range *right = right_pointer;
    /* Of the units that share one copy of a template, the first in the file supplied it. */
    return left->start != right->start
               ? HL_COMPARE(left->start, right->start)
               : HL_COMPARE(hl_entry_key(&right->entry), hl_entry_key(&left->entry));
}

static bool add_ranges(struct hl_entry_ranges *ranges, Dwarf_Die *entry)
{
    struct hl_entry_range range = {.entry = *entry};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(entry, next, &base, &range.start, &range.end)) > 0;) {
        /* Linkers leave the code that they discard at 0 or 1. */
        if (range.start > 1 && range.start < range.end && !hl_array_push(ranges, range))
            return false;
    }
    return true;
}

static bool find_range(const struct hl_entry_ranges *ranges, uint64_t address, Dwarf_Die *entry)
{
    size_t low = hl_partition_point(i, ranges->count, ranges->items[i].start <= address);
    if (low == 0 || address >= ranges->items[low - 1].end)
        return false;
    *entry = ranges->items[low - 1].entry;
    return true;
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static bool find_unit(struct hl_debug_info *info, uint64_t address, Dwarf_Die *unit)
{
    if (!info->has_units) {
        info->has_units = true;
        for (Dwarf_CU *next = NULL;
             dwarf_get_units(info->dwarf, next, &next, NULL, NULL, unit, NULL) == 0;) {
            if (unit->addr && !add_ranges(&info->units, unit))
                hl_debug_info_out_of_memory(info);
        }
        hl_array_sort(&info->units, compare_ranges);
    }
    return find_range(&info->units, address, unit);
}

/* A lambda's code is described inside its class, which is inside the function that made it. */
static bool add_functions(struct hl_entry_ranges *functions, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && !add_ranges(functions, &child))
            return false;
        if (tag != DW_TAG_inlined_subroutine && depth < HL_DEEPEST_ENTRY &&
            !add_functions(functions, &child, depth + 1))
            return false;
    }
    return true;
}

static bool find_function(struct hl_debug_info *info, uint64_t address, Dwarf_Die *function)
{
    Dwarf_Die unit;
    if (!find_unit(info, address, &unit))
        return false;
    uint64_t key = hl_entry_key(&unit);
    bool added = false;
    struct hl_entry_ranges *functions = hl_map_insert(&info->functions, &key, &added);
    if (functions && added) {
        unit = hl_debug_info_full_unit(info, &unit);
        if (!add_functions(functions, &unit, 0))
            hl_debug_info_out_of_memory(info);
        hl_array_sort(functions, compare_ranges);
    }
    return functions && find_range(functions, address, function);
}

static bool find_inner_scope(Dwarf_Die *scope, uint64_t address, Dwarf_Die *inner, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
            continue;
        if (dwarf_haspc(&child, address) > 0) {
            *inner = child;
            return true;
        }
        bool has_code = dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
        if (!has_code && depth < HL_DEEPEST_ENTRY &&
            find_inner_scope(&child, address, inner, depth + 1))
            return true;
    }
    return false;
}

bool hl_scopes_find(struct hl_debug_info *info, uint64_t address, struct hl_scopes *scopes)
{
    Dwarf_Die *entries = scopes->entries;
    scopes->count = find_function(info, address, &entries[0]) ? 1 : 0;
    while (scopes->count > 0 && scopes->count < HL_COUNT(scopes->entries) &&
           find_inner_scope(&entries[scopes->count - 1], address, &entries[scopes->count], 0))
        scopes->count++;
    return scopes->count > 0;
}

bool hl_scopes_line(struct hl_debug_info *info, uint64_t address, struct hl_source_line *line)
{
    Dwarf_Die unit;
    Dwarf_Line *row = find_unit(info, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number;
    if (!file || dwarf_lineno(row, &number) != 0)
        return false;
    *line = (struct hl_source_line){.file = file, .line = (unsigned)number};
    return true;
}

static struct hl_source_line call_line(Dwarf_Die *inlined)
{
    Dwarf_Die unit;
    Dwarf_Files *files;
    uint64_t file;
    uint64_t line;
    if (!hl_entry_number(inlined, DW_AT_call_file, &file) ||
        !hl_entry_number(inlined, DW_AT_call_line, &line) ||
        !dwarf_diecu(inlined, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct hl_source_line){0};
    const char *name = dwarf_filesrc(files, (size_t)file, NULL, NULL);
    return (struct hl_source_line){.file = name, .line = name ? (unsigned)line : 0};
}

static const char *function_name(struct hl_debug_info *info, Dwarf_Die *function)
{
    const char *linkage = hl_entry_text(function, DW_AT_linkage_name);
    const char *plain = linkage ? hl_demangle(linkage, &info->object->arena) : NULL;
    return plain != linkage ? plain : hl_entry_qualified_name(info, function);
}

size_t hl_scopes_frames(struct hl_debug_info *info, uint64_t address, struct hl_scope_frame *frames)
{
    struct hl_scopes scopes;
    struct hl_source_line where = {0};
    if (!hl_scopes_find(info, address, &scopes))
        return 0;
    hl_scopes_line(info, address, &where);

    size_t count = 0;
    for (size_t i = scopes.count; i-- > 0;) {
        Dwarf_Die *scope = &scopes.entries[i];
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        frames[count++] = (struct hl_scope_frame){{function_name(info, scope), where}, *scope};
        where = call_line(scope);
    }
    return count;
}
