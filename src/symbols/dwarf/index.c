#include "symbols/dwarf/index.h"

#include "base/text.h"
#include "symbols/demangle.h"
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
    /* The addresses in a supplementary file could be any binary's. */
    const struct hl_definition *shared =
        kind == HL_FINDING_RECORD ? hl_definitions_find(&info->supplementary.definitions, kind, key)
                                  : NULL;
    const struct hl_definition *found;
    do
        found = hl_definitions_find(&info->main.definitions, kind, key);
    while (!found && skim_next_split_unit(info));

    if (found && shared && found->size != shared->size)
        return false;
    found = found ? found : shared;
    return found && !found->is_ambiguous && load_entry(info, found->entry, entry);
}

/*
 * An offset alone does not tell: linkers leave the variables that they discard at 0, and a
 * supplementary file has those of other binaries. The symbol holds the name, perhaps mangled.
 */
static bool match_thread_local(struct hl_debug_info *info, const struct hl_definitions *definitions,
                               size_t first, const struct hl_symbol *symbol, Dwarf_Die *variable)
{
    /* In split units gcc gives the address of the initial value, and not the offset. */
    uint64_t address = info->object->segments.thread_local.address + symbol->address;
    size_t longest = 0;
    for (size_t i = first; i < definitions->thread_locals.count; i++) {
        const struct hl_finding *finding = &definitions->thread_locals.items[i];
        Dwarf_Die candidate;
        if ((finding->key != symbol->address && finding->key != address) ||
            !load_entry(info, finding->entry, &candidate))
            continue;
        const char *name = dwarf_diename(&candidate);
        if (name && strlen(name) > longest && strstr(symbol->name, name)) {
            longest = strlen(name);
            *variable = candidate;
        }
    }
    return longest > 0;
}

/* Of "shop::(anonymous namespace)::label[abi:cxx11]", as the skimmer hashes it. */
static uint64_t hash_qualified_name(char *name)
{
    uint64_t hash = 0;
    for (char *part, *rest; (part = strtok_r(name, ":", &rest)); name = NULL) {
        bool has_tag = hl_ends_with(part, "[abi");
        part[strcspn(part, "[")] = '\0';
        hash = hl_hash_scoped_name(hash, strcmp(part, "(anonymous namespace)") == 0 ? "" : part);
        if (has_tag)
            break;
    }
    return hash;
}

/* Compilers for aarch64 give a thread-local variable no location, which leaves only its name. */
static bool find_unplaced(struct hl_debug_info *info, const char *name, Dwarf_Die *variable)
{
    struct hl_arena arena = {0};
    char *qualified = hl_arena_string(&arena, hl_demangle(name, &arena));
    bool found =
        qualified && find(info, HL_FINDING_UNPLACED, hash_qualified_name(qualified), variable);
    hl_arena_free(&arena);
    return found;
}

static bool find_thread_local(struct hl_debug_info *info, const struct hl_symbol *symbol,
                              Dwarf_Die *variable)
{
    const struct hl_definitions *own = &info->main.definitions;
    size_t first = 0;
    do {
        if (match_thread_local(info, own, first, symbol, variable))
            return true;
        first = own->thread_locals.count;
    } while (skim_next_split_unit(info));
    return match_thread_local(info, &info->supplementary.definitions, 0, symbol, variable) ||
           find_unplaced(info, symbol->name, variable);
}

bool hl_index_variable(struct hl_debug_info *info, const struct hl_symbol *symbol,
                       Dwarf_Die *variable)
{
    skim_file(info, &info->main);
    skim_file(info, &info->supplementary);
    return symbol->type == STT_TLS ? find_thread_local(info, symbol, variable)
                                   : find(info, HL_FINDING_VARIABLE, symbol->address, variable);
}

static uint64_t hash_full_name(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    Dwarf_Die parent;
    bool nested = depth < HL_DEEPEST_ENTRY && hl_entry_named_parent(info, entry, &parent);
    return hl_hash_scoped_name(nested ? hash_full_name(info, &parent, depth + 1) : 0,
                               dwarf_diename(entry));
}

bool hl_index_definition(struct hl_debug_info *info, Dwarf_Die *declaration, Dwarf_Die *definition)
{
    skim_file(info, &info->main);
    skim_file(info, &info->supplementary);
    return dwarf_diename(declaration) &&
           find(info, HL_FINDING_RECORD, hash_full_name(info, declaration, 0), definition);
}
