#include "symbols/dwarf/index.h"

#include "base/text.h"
#include "symbols/dwarf/split.h"
#include "symbols/dwarf/units.h"

static void skim_file(struct hl_debug_info *info, struct hl_dwarf_file *file)
{
    struct hl_error error;
    if (file->dwarf && !hl_dwarf_file_skim(file, &error))
        hl_debug_info_warn(info, &error);
    if (file->damaged_units > 0) {
        hl_error_set(&error, HL_ERROR_INPUT, HL_NO_POSITION, "%zu of its units are damaged",
                     file->damaged_units);
        hl_debug_info_warn(info, &error);
        file->damaged_units = 0;
    }
}

/* Each costs a file, so only as many are opened as it takes. False when none is left. */
static bool skim_next_split_unit(struct hl_debug_info *info)
{
    while (info->units_indexed < info->units.count) {
        struct hl_unit *unit = &info->units.items[info->units_indexed++];
        if (!hl_is_skeleton(&unit->entry) || hl_unit_contents(info, unit)->addr == unit->entry.addr)
            continue;
        if (!hl_split_skim(info, &unit->entry, &unit->contents))
            hl_debug_info_out_of_memory(info);
        return true;
    }
    return false;
}

static bool load_entry(struct hl_debug_info *info, const uint8_t *place, Dwarf_Die *entry)
{
    struct hl_error error;
    if (hl_dwarf_file_load_unit(&info->main, place, &error))
        return dwarf_die_addr_die(info->main.dwarf, (void *)place, entry) != NULL;
    hl_debug_info_warn(info, &error);
    return false;
}

static bool find(struct hl_debug_info *info, enum hl_finding_kind kind, uint64_t key,
                 Dwarf_Die *entry)
{
    skim_file(info, &info->main);
    skim_file(info, &info->supplementary);
    const struct hl_definition *shared =
        hl_definitions_find(&info->supplementary.definitions, kind, key);
    const struct hl_definition *found;
    do
        found = hl_definitions_find(&info->main.definitions, kind, key);
    while (!found && skim_next_split_unit(info));

    if (found && shared && found->size != shared->size)
        return false;
    found = found ? found : shared;
    return found && !found->is_ambiguous && load_entry(info, found->entry, entry);
}

/* A symbol is the variable's name, perhaps mangled or with its function's name or a number. */
static bool is_named_like(Dwarf_Die *variable, const struct hl_symbol *symbol, size_t *longest)
{
    const char *name = dwarf_diename(variable);
    if (!name || strlen(name) <= *longest || !strstr(symbol->name, name))
        return false;
    *longest = strlen(name);
    return true;
}

static bool find_first_thread_local(struct hl_debug_info *info, const struct hl_symbol *symbol,
                                    Dwarf_Die *variable)
{
    const struct hl_definitions *definitions = &info->main.definitions;
    size_t longest = 0, next = 0;
    skim_file(info, &info->main);
    do {
        for (Dwarf_Die candidate; next < definitions->first_thread_locals.count; next++) {
            if (load_entry(info, definitions->first_thread_locals.items[next], &candidate) &&
                is_named_like(&candidate, symbol, &longest))
                *variable = candidate;
        }
    } while (longest == 0 && skim_next_split_unit(info));
    return longest > 0;
}

bool hl_index_variable(struct hl_debug_info *info, const struct hl_symbol *symbol,
                       Dwarf_Die *variable)
{
    if (symbol->type != STT_TLS)
        return find(info, HL_FINDING_VARIABLE, symbol->address, variable);
    return symbol->address == 0 ? find_first_thread_local(info, symbol, variable)
                                : find(info, HL_FINDING_THREAD_LOCAL, symbol->address, variable);
}

static uint64_t hash_full_name(Dwarf_Die *entry, int depth)
{
    Dwarf_Die parent;
    bool nested = depth < HL_DEEPEST_ENTRY && hl_entry_named_parent(entry, &parent);
    return hl_hash_scoped_name(nested ? hash_full_name(&parent, depth + 1) : 0,
                               dwarf_diename(entry));
}

bool hl_index_definition(struct hl_debug_info *info, Dwarf_Die *declaration, Dwarf_Die *definition)
{
    return dwarf_diename(declaration) &&
           find(info, HL_FINDING_RECORD, hash_full_name(declaration, 0), definition);
}
