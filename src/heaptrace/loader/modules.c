#include "heaptrace/loader/modules.h"

#include <dlfcn.h>
#include <string.h>

#include "base/compiler.h"
#include "base/runtime_libraries.h"
#include "heaptrace/loader/libc.h"

enum { MOST_MODULES = 512 };

static struct hl_module modules[MOST_MODULES];
static size_t module_count;

struct hl_dynamic hl_dynamic_of(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *section = NULL;
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        if (module->dlpi_phdr[index].p_type == PT_DYNAMIC)
            section = (const void *)(module->dlpi_addr + module->dlpi_phdr[index].p_vaddr);
    }
    return hl_dynamic_read(module->dlpi_addr, section);
}

static bool has_a_heap(const struct hl_dynamic *dynamic)
{
    static const char *const entries[] = {"malloc", "mallocx", "je_malloc", "mi_malloc",
                                          "tc_malloc"};
    for (size_t index = 0; index < HL_COUNT(entries); index++) {
        if (hl_dynamic_find(dynamic, entries[index]))
            return !hl_is_libc(dynamic);
    }
    return false;
}

static enum hl_module_role role_of_library(const char *path, const struct hl_dynamic *dynamic)
{
    static const char *const runtimes[] = {HL_RUNTIME_LIBRARIES};
    if (has_a_heap(dynamic))
        return HL_MODULE_ALLOCATOR;
    const char *slash = strrchr(path, '/');
    for (size_t index = 0; index < HL_COUNT(runtimes); index++) {
        if (strncmp(slash ? slash + 1 : path, runtimes[index], strlen(runtimes[index])) == 0)
            return HL_MODULE_RUNTIME;
    }
    return HL_MODULE_LIBRARY;
}

static int add_module(struct dl_phdr_info *info, size_t size, void *program_defines_malloc)
{
    (void)size;
    struct hl_dynamic dynamic = hl_dynamic_of(info);
    struct hl_module module = {info->dlpi_addr, UINTPTR_MAX, .role = HL_MODULE_PROGRAM};
    if (module_count == 0)
        *(bool *)program_defines_malloc = has_a_heap(&dynamic);
    else
        module.role = role_of_library(info->dlpi_name, &dynamic);
    for (size_t index = 0; index < info->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[index];
        uintptr_t start = module.bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module.frame_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            module.start = HL_MIN(module.start, start);
            module.end = HL_MAX(module.end, start + segment->p_memsz);
        }
    }
    modules[module_count++] = module;
    return module_count == MOST_MODULES;
}

const struct hl_module *hl_modules_list(bool *program_defines_malloc)
{
    hl_libc.dl_iterate_phdr(add_module, program_defines_malloc);
    return &modules[0];
}

bool hl_module_at(uintptr_t address, struct hl_module *module)
{
    for (size_t index = 0; index < module_count; index++) {
        if (address >= modules[index].start && address < modules[index].end) {
            *module = modules[index];
            return true;
        }
    }
#ifdef DLFO_EH_SEGMENT_TYPE
    struct dl_find_object found;
    if (hl_libc.find_object && hl_libc.find_object((void *)address, &found) == 0) {
        const struct link_map *map = found.dlfo_link_map;
        struct hl_dynamic dynamic = hl_dynamic_read(map->l_addr, map->l_ld);
        *module = (struct hl_module){map->l_addr, (uintptr_t)found.dlfo_map_start,
                                     (uintptr_t)found.dlfo_map_end, found.dlfo_eh_frame,
                                     role_of_library(map->l_name, &dynamic)};
        return true;
    }
#endif
    return false;
}
