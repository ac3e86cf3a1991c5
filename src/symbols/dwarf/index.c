#include "symbols/dwarf/index.h"

#include <dwarf.h>

static bool operand_of(Dwarf_Attribute *location, Dwarf_Op *operation, uint64_t *value)
{
    Dwarf_Attribute indexed;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u:
    case DW_OP_constu:
        *value = operation->number;
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
               dwarf_formaddr(&indexed, value) == 0;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
               dwarf_formudata(&indexed, value) == 0;
    default:
        return false;
    }
}

/* The key is whether the variable is thread-local, and its address or offset. */
static bool find_fixed_place(Dwarf_Die *variable, uint64_t key[2])
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) != 0 || count == 0 || count > 2 ||
        !operand_of(&location, &operations[0], &key[1]))
        return false;
    key[0] = count == 2;
    return count == 1 || operations[1].atom == DW_OP_form_tls_address ||
           operations[1].atom == DW_OP_GNU_push_tls_address;
}

static uint64_t hash_scoped_name(uint64_t scope, const char *name)
{
    return hl_hash_mix(scope, hl_hash_bytes(name, strlen(name)));
}

static void remember(struct hl_debug_info *info, struct hl_map *map, const uint64_t *key,
                     const Dwarf_Die *entry)
{
    bool added;
    Dwarf_Die *slot = hl_map_insert(map, key, &added);
    if (!slot)
        hl_debug_info_out_of_memory(info);
    else if (added)
        *slot = *entry;
}

static void index_scope(struct hl_debug_info *info, Dwarf_Die *scope, uint64_t scope_hash,
                        int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        uint64_t key[2];
        if (tag == DW_TAG_variable && find_fixed_place(&child, key))
            remember(info, &info->variables, key, &child);

        bool record = hl_entry_is_record(&child);
        if (!record && tag != DW_TAG_namespace && tag != DW_TAG_subprogram &&
            tag != DW_TAG_lexical_block && tag != DW_TAG_module)
            continue;
        /* What is in a function or an unnamed scope gets a hash that no declaration has. */
        const char *name = record || tag == DW_TAG_namespace ? dwarf_diename(&child) : NULL;
        key[0] = hash_scoped_name(scope_hash, name ? name : "");
        if (record && name && !dwarf_hasattr(&child, DW_AT_declaration))
            remember(info, &info->definitions, key, &child);
        if (depth < HL_DEEPEST_ENTRY)
            index_scope(info, &child, key[0], depth + 1);
    }
}

static bool index_next_unit(struct hl_debug_info *info)
{
    Dwarf_Die unit;
    info->all_indexed =
        info->all_indexed || dwarf_get_units(info->dwarf, info->last_indexed, &info->last_indexed,
                                             NULL, NULL, &unit, NULL) != 0;
    if (!info->all_indexed && unit.addr) {
        unit = hl_debug_info_full_unit(info, &unit);
        index_scope(info, &unit, 0, 0);
    }
    return !info->all_indexed;
}

static bool find(struct hl_debug_info *info, const struct hl_map *map, const uint64_t *key,
                 Dwarf_Die *entry)
{
    do {
        const Dwarf_Die *found = hl_map_find(map, key);
        if (found) {
            *entry = *found;
            return true;
        }
    } while (index_next_unit(info));
    return false;
}

bool hl_index_variable(struct hl_debug_info *info, const struct hl_symbol *symbol,
                       Dwarf_Die *variable)
{
    uint64_t key[2] = {symbol->type == STT_TLS, symbol->address};
    return find(info, &info->variables, key, variable);
}

static uint64_t hash_full_name(Dwarf_Die *entry, int depth)
{
    Dwarf_Die parent;
    bool nested = depth < HL_DEEPEST_ENTRY && hl_entry_named_parent(entry, &parent);
    return hash_scoped_name(nested ? hash_full_name(&parent, depth + 1) : 0, dwarf_diename(entry));
}

bool hl_index_definition(struct hl_debug_info *info, Dwarf_Die *declaration, Dwarf_Die *definition)
{
    if (!dwarf_diename(declaration))
        return false;
    uint64_t key = hash_full_name(declaration, 0);
    return find(info, &info->definitions, &key, definition);
}
