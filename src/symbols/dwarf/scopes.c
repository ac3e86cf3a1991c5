#include "symbols/dwarf/scopes.h"

#include <dwarf.h>

#include "symbols/demangle.h"
#include "symbols/dwarf/outline.h"
#include "symbols/dwarf/units.h"

static bool add_functions(struct hl_debug_info *info, struct hl_entry_ranges *functions,
                          Dwarf_Die *unit)
{
    const struct hl_unit_outline *outline = hl_outline_of(info, unit);
    for (size_t i = 0; outline && i < outline->function_count; i++) {
        Dwarf_Die function = hl_outline_entry(outline, unit->cu, outline->functions[i]);
        if (!hl_ranges_add(info, functions, &function))
            return false;
    }
    return true;
}

bool hl_scopes_function(struct hl_debug_info *info, uint64_t address, Dwarf_Die *function)
{
    struct hl_unit *unit = hl_unit_at(info, address);
    if (!unit)
        return false;
    if (!unit->has_functions) {
        unit->has_functions = true;
        if (!add_functions(info, &unit->functions, hl_unit_contents(info, unit)))
            hl_debug_info_out_of_memory(info);
        hl_ranges_sort(&unit->functions);
    }
    const Dwarf_Die *found = hl_ranges_find(&unit->functions, address);
    if (found)
        *function = *found;
    return found != NULL;
}

static bool add_inner_scopes(const struct hl_debug_info *info, struct hl_entry_ranges *inner,
                             Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
            continue;
        bool has_code = dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
        if (has_code
                ? !hl_ranges_add(info, inner, &child)
                : depth < HL_DEEPEST_ENTRY && !add_inner_scopes(info, inner, &child, depth + 1))
            return false;
    }
    return true;
}

/* The ranges stay in the order of their entries, since siblings may overlap. */
static bool find_inner_scope(struct hl_debug_info *info, Dwarf_Die *scope, uint64_t address,
                             Dwarf_Die *found)
{
    bool is_new;
    struct hl_entry_ranges *inner =
        hl_map_insert(&info->inner_scopes, &(uint64_t){hl_entry_key(scope)}, &is_new);
    if (!inner || (is_new && !add_inner_scopes(info, inner, scope, 0))) {
        hl_debug_info_out_of_memory(info);
        return false;
    }
    for (size_t i = 0; i < inner->count; i++) {
        if (inner->items[i].start <= address && address < inner->items[i].end) {
            *found = inner->items[i].entry;
            return true;
        }
    }
    return false;
}

bool hl_scopes_find(struct hl_debug_info *info, uint64_t address, struct hl_scopes *scopes)
{
    Dwarf_Die *entries = scopes->entries;
    scopes->count = hl_scopes_function(info, address, &entries[0]) ? 1 : 0;
    while (scopes->count > 0 && scopes->count < HL_COUNT(scopes->entries) &&
           find_inner_scope(info, &entries[scopes->count - 1], address, &entries[scopes->count]))
        scopes->count++;
    return scopes->count > 0;
}

bool hl_scopes_line(struct hl_debug_info *info, uint64_t address, struct hl_source_line *line)
{
    struct hl_unit *unit = hl_unit_at(info, address);
    return unit &&
           hl_line_table_find(hl_unit_lines(info, unit), address, &info->object->arena, line);
}

static struct hl_source_line call_line(struct hl_debug_info *info, uint64_t address,
                                       Dwarf_Die *inlined)
{
    uint64_t file;
    uint64_t line;
    if (!hl_entry_number(inlined, DW_AT_call_file, &file) ||
        !hl_entry_number(inlined, DW_AT_call_line, &line))
        return (struct hl_source_line){0};
    const char *name = hl_line_table_file(hl_unit_lines(info, hl_unit_at(info, address)), file,
                                          &info->object->arena);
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
        uint64_t first_line = 0;
        hl_entry_number(scope, DW_AT_decl_line, &first_line);
        frames[count++] = (struct hl_scope_frame){
            {function_name(info, scope), where, (unsigned)first_line}, *scope};
        where = call_line(info, address, scope);
    }
    return count;
}
