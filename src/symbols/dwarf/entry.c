#include "symbols/dwarf/entry.h"

#include <dwarf.h>

#include "symbols/dwarf/outline.h"

const char *hl_entry_text(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &value));
}

bool hl_entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t *number)
{
    Dwarf_Attribute value;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &value), number) == 0;
}

bool hl_entry_reference(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute value;
    return dwarf_formref_die(dwarf_attr_integrate(entry, attribute, &value), target) != NULL;
}

bool hl_entry_is_record(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Definitions and inlined copies stand apart from the scope that declares them. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int depth = 0; depth < HL_DEEPEST_ENTRY; depth++) {
        Dwarf_Attribute link;
        Dwarf_Die target;
        if ((!dwarf_attr(&entry, DW_AT_abstract_origin, &link) &&
             !dwarf_attr(&entry, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &target))
            break;
        entry = target;
    }
    return entry;
}

/* Entries have no link to their parent, but each lies between its parent and the parent's next. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *entry)
{
    Dwarf_Die parent = *scope;
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, &parent) {
        if (hl_entry_key(&child) > hl_entry_key(entry))
            break;
        *scope = child;
    }
    return scope->addr != parent.addr && scope->addr != entry->addr;
}

bool hl_entry_named_parent(struct hl_debug_info *info, Dwarf_Die *entry, Dwarf_Die *parent)
{
    Dwarf_Die scope;
    if (!dwarf_diecu(entry, &scope, NULL, NULL))
        return false;
    int language = dwarf_srclang(&scope);
    bool plain_c = language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
                   language == DW_LANG_C11;
    if (plain_c && dwarf_tag(entry) != DW_TAG_variable)
        return false;

    Dwarf_Die scopes[HL_DEEPEST_ENTRY];
    size_t count = hl_outline_scopes_around(info, entry, scopes, HL_COUNT(scopes));
    if (count > 0 && dwarf_tag(&scopes[count - 1]) != DW_TAG_namespace) {
        for (scope = scopes[count - 1]; count < HL_COUNT(scopes) && step_towards(&scope, entry);)
            scopes[count++] = scope;
    }
    while (count-- > 0) {
        /* With type units, clang leaves a nameless stand-in for a class. */
        Dwarf_Die named = scopes[count];
        if (!dwarf_diename(&named))
            hl_entry_reference(&scopes[count], DW_AT_signature, &named);
        if (dwarf_diename(&named)) {
            *parent = named;
            return true;
        }
    }
    return false;
}

static const char *qualify(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    uint64_t key = hl_entry_key(entry);
    const char **known = hl_map_find(&info->names, &key);
    if (known)
        return *known;

    const char *name = dwarf_diename(entry);
    Dwarf_Die declaration = declaration_of(*entry);
    Dwarf_Die parent;
    if (name && depth < HL_DEEPEST_ENTRY && hl_entry_named_parent(info, &declaration, &parent)) {
        const char *scope = qualify(info, &parent, depth + 1);
        const char *full = hl_arena_format(&info->object->arena, "%s::%s", scope, name);
        name = full ? full : name;
    }
    known = hl_map_insert(&info->names, &key, NULL);
    if (known)
        *known = name;
    return name;
}

const char *hl_entry_qualified_name(struct hl_debug_info *info, Dwarf_Die *entry)
{
    return qualify(info, entry, 0);
}
