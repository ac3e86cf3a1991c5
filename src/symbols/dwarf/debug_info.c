#include "symbols/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/text.h"
#include "symbols/dwarf/supplementary.h"
#include "symbols/search.h"

/* Left to itself, libdw would open whatever has the name, without checking its kind or its ID. */
static bool open_supplementary_file(struct hl_debug_info *info, struct hl_error *error)
{
    struct hl_dwarf_file *file = &info->supplementary;
    const char *name;
    struct hl_binary_id id;
    if (!hl_supplementary_link(&info->main.sections.elf, &name, &id))
        return true;
    if (!hl_search_supplementary_file(info->object, &info->main.sections.elf, name, &id,
                                      &file->sections.elf, error))
        return false;
    info->main.sections.supplementary = &file->sections;
    /* Every unit refers to it, so all of it is loaded. */
    if (hl_dwarf_file_open(file, true, error))
        return true;
    hl_error_prefix(error, "%s", name);
    return false;
}

/* A handle of its own, since its view of the compressed sections is going to be changed. */
static bool open_elf(struct hl_debug_info *info)
{
    struct hl_object *object = info->object;
    struct hl_elf *elf = &info->main.sections.elf;
    /* A module's DWARF means nothing until it is relocated. */
    if (!object->binary.handle || object->binary.header.e_type == ET_REL)
        return false;
    if (!hl_elf_has_dwarf(&object->binary))
        return hl_search_debug_file(object, hl_elf_has_dwarf, elf);
    struct hl_error error;
    if (hl_elf_open_again(elf, &object->binary, &error))
        return true;
    hl_debug_info_warn(info, &error);
    return false;
}

static uint64_t first_code_address(const struct hl_elf *elf)
{
    uint64_t first = UINT64_MAX;
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(elf, &section)) {
        if (section.header.sh_flags & SHF_EXECINSTR)
            first = HL_MIN(first, section.header.sh_addr);
    }
    return first;
}

static bool list_units(struct hl_debug_info *info, struct hl_error *error)
{
    const struct hl_section_contents *section = &info->main.sections.of[HL_DEBUG_INFO];
    struct hl_unit unit = {0};
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(info->main.dwarf, next, &next, NULL, NULL, &unit.entry, NULL) == 0;) {
        if ((uintptr_t)unit.entry.addr - (uintptr_t)section->bytes < section->size &&
            !hl_array_push(&info->units, unit))
            return hl_fail_memory(error);
    }
    return info->units.count > 0 ||
           hl_fail(error, HL_ERROR_INPUT, "its units are damaged, or newer than DWARF 5");
}

static bool read_dwarf(struct hl_debug_info *info, struct hl_error *error)
{
    if (!open_supplementary_file(info, error) || !hl_dwarf_file_open(&info->main, false, error))
        return false;
    if (info->supplementary.dwarf) {
        dwarf_setalt(info->main.dwarf, info->supplementary.dwarf);
        hl_dwarf_list_units(info->supplementary.dwarf);
    }
    info->first_code = first_code_address(&info->main.sections.elf);
    return list_units(info, error);
}

static void open_dwarf(struct hl_debug_info *info)
{
    struct hl_error error;
    if (!open_elf(info) || read_dwarf(info, &error))
        return;
    hl_warn(&info->object->warnings, "the debug information of %s is not used: %s",
            hl_base_name(info->object->identity.path), error.message);
    hl_dwarf_file_close(&info->main);
}

static struct hl_debug_info *create(struct hl_object *object)
{
    struct hl_debug_info *info = calloc(1, sizeof(*info));
    if (!info)
        return NULL;
    info->object = object;
    info->outlines = hl_map_make(1, sizeof(struct hl_unit_outline));
    info->types = hl_map_make(1, sizeof(void *));
    info->distinct = hl_map_make(1, sizeof(void *));
    info->inner_scopes = hl_map_make(1, sizeof(struct hl_entry_ranges));
    info->names = hl_map_make(1, sizeof(char *));
    info->go_types = hl_map_make(1, sizeof(Dwarf_Die));
    open_dwarf(info);
    return info;
}

struct hl_debug_info *hl_debug_info_lock(struct hl_object *object)
{
    hl_object_load(object);
    pthread_mutex_lock(&object->lock);
    if (!object->debug_info)
        object->debug_info = create(object);
    if (object->debug_info && object->debug_info->main.dwarf)
        return object->debug_info;
    pthread_mutex_unlock(&object->lock);
    return NULL;
}

void hl_debug_info_unlock(struct hl_debug_info *info)
{
    pthread_mutex_unlock(&info->object->lock);
}

void hl_debug_info_warn(struct hl_debug_info *info, const struct hl_error *error)
{
    hl_warn(&info->object->warnings, "part of the debug information of %s is unread: %s",
            hl_base_name(info->object->identity.path), error->message);
}

void hl_debug_info_out_of_memory(struct hl_debug_info *info)
{
    struct hl_error error;
    hl_error_set_memory(&error);
    hl_debug_info_warn(info, &error);
}

void hl_debug_info_free(struct hl_debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        hl_line_table_free(&info->units.items[i].lines);
        hl_array_free(&info->units.items[i].functions);
    }
    hl_array_free(&info->units);
    hl_array_free(&info->unit_ranges);
    hl_map_free(&info->outlines);
    hl_map_free(&info->types);
    hl_map_free(&info->distinct);
    hl_array_free(&info->got_entries);
    hl_map_free(&info->typed_functions);
    for (size_t i = 0; i < info->inner_scopes.count; i++)
        hl_array_free((struct hl_entry_ranges *)hl_map_value_at(&info->inner_scopes, i));
    hl_map_free(&info->inner_scopes);
    hl_map_free(&info->names);
    hl_map_free(&info->go_types);
    dwarf_cfi_end(info->unwinding);
    hl_dwarf_file_close(&info->main);
    hl_dwarf_file_close(&info->supplementary);
    hl_dwarf_sections_close(&info->package);
    free(info);
}
