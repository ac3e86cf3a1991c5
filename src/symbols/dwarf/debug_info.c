#include "symbols/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include "base/text.h"
#include "symbols/dwarf/entry.h"
#include "symbols/search.h"

/* Left to itself, libdw would open whatever has the name, without checking its kind or its ID. */
static bool attach_shared_file(struct hl_debug_info *info, const struct hl_elf *file)
{
    const char *name;
    const void *id_bytes;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id_bytes);
    if (id_size <= 0)
        return true;
    struct hl_binary_id id = hl_binary_id_make(id_bytes, (size_t)id_size);
    if (hl_search_shared_debug_file(info->object, file, name, &id, &info->shared_file))
        info->shared = dwarf_begin_elf(info->shared_file.handle, DWARF_C_READ, NULL);
    if (info->shared)
        dwarf_setalt(info->dwarf, info->shared);
    else
        hl_warn(&info->object->warnings,
                "the debug information of %s is not used: it needs %s, which is missing or "
                "another build",
                hl_base_name(info->object->identity.path), name);
    return info->shared != NULL;
}

static void open_dwarf(struct hl_debug_info *info)
{
    struct hl_object *object = info->object;
    const struct hl_elf *file = &object->binary;
    /* A module's DWARF means nothing until it is relocated. */
    if (!file->handle || file->header.e_type == ET_REL)
        return;
    if (!hl_elf_has_dwarf(file)) {
        if (!hl_search_debug_file(object, hl_elf_has_dwarf, &info->separate_file))
            return;
        file = &info->separate_file;
    }
    info->dwarf = dwarf_begin_elf(file->handle, DWARF_C_READ, NULL);
    if (!info->dwarf) {
        hl_warn(&object->warnings, "the debug information of %s cannot be read: %s",
                hl_base_name(object->identity.path), dwarf_errmsg(-1));
    } else if (!attach_shared_file(info, file)) {
        dwarf_end(info->dwarf);
        info->dwarf = NULL;
    }
}

static struct hl_debug_info *create(struct hl_object *object)
{
    struct hl_debug_info *info = calloc(1, sizeof(*info));
    if (!info)
        return NULL;
    info->object = object;
    info->functions = hl_map_make(1, sizeof(struct hl_entry_ranges));
    info->variables = hl_map_make(2, sizeof(Dwarf_Die));
    info->definitions = hl_map_make(1, sizeof(Dwarf_Die));
    info->types = hl_map_make(1, sizeof(void *));
    info->distinct = hl_map_make(1, sizeof(void *));
    info->names = hl_map_make(1, sizeof(char *));
    open_dwarf(info);
    return info;
}

struct hl_debug_info *hl_debug_info_lock(struct hl_object *object)
{
    hl_object_load(object);
    pthread_mutex_lock(&object->lock);
    if (!object->debug_info)
        object->debug_info = create(object);
    if (object->debug_info && object->debug_info->dwarf)
        return object->debug_info;
    pthread_mutex_unlock(&object->lock);
    return NULL;
}

void hl_debug_info_unlock(struct hl_debug_info *info)
{
    pthread_mutex_unlock(&info->object->lock);
}

/* libdw opens the .dwo file itself and checks its ID, but would wait for ever on a FIFO. */
static bool has_split_file(Dwarf_Die *unit)
{
    const char *name = hl_entry_text(unit, DW_AT_dwo_name);
    const char *folder = hl_entry_text(unit, DW_AT_comp_dir);
    name = name ? name : hl_entry_text(unit, DW_AT_GNU_dwo_name);
    if (!name || (name[0] != '/' && !folder))
        return false;
    struct hl_buffer path = {0};
    struct stat status;
    hl_buffer_format(&path, "%s/%s", name[0] == '/' ? "" : folder, name);
    bool regular = stat(hl_buffer_string(&path), &status) == 0 && S_ISREG(status.st_mode);
    hl_buffer_free(&path);
    return regular;
}

Dwarf_Die hl_debug_info_full_unit(struct hl_debug_info *info, Dwarf_Die *unit)
{
    uint8_t kind;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->cu, NULL, &kind, NULL, NULL, NULL, NULL, NULL) != 0 ||
        kind != DW_UT_skeleton)
        return *unit;
    if (has_split_file(unit) &&
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr)
        return split;
    hl_warn(&info->object->warnings,
            "%s has no types or inlined functions: its .dwo files are not where it was built",
            hl_base_name(info->object->identity.path));
    return *unit;
}

void hl_debug_info_out_of_memory(struct hl_debug_info *info)
{
    hl_warn(&info->object->warnings, "part of the debug information of %s is unread: out of memory",
            hl_base_name(info->object->identity.path));
}

void hl_debug_info_free(struct hl_debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->functions.count; i++)
        hl_array_free((struct hl_entry_ranges *)hl_map_value_at(&info->functions, i));
    hl_array_free(&info->units);
    hl_map_free(&info->functions);
    hl_map_free(&info->variables);
    hl_map_free(&info->definitions);
    hl_map_free(&info->types);
    hl_map_free(&info->distinct);
    hl_map_free(&info->names);
    dwarf_cfi_end(info->unwinding);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    hl_elf_close(&info->separate_file);
    hl_elf_close(&info->shared_file);
    free(info);
}
