#include "heaptrace/wrappers.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "base/runtime_libraries.h"
#include "heaptrace/system.h"

enum { MOST_MODULES = 1024 };

static const char *const runtime_libraries[] = {HL_RUNTIME_LIBRARIES};

/* What follows _Z, _ZN and the like in the names of C++'s and Rust's standard libraries. */
static const char *const mangled_wrappers[] = {
    "St", "Sa", "Sb", "Ss", "9__gnu_cxx", "nw", "na", "5alloc", "4core", "3std", "9hashbrown",
};

static const char *const plain_wrapper_parts[] = {"alloc", "Alloc", "strdup", "strndup",
                                                  "memalign"};

/* Templates are compiled into the program itself, so only its symbols can tell them apart. */
struct module {
    _Atomic(const struct link_map *) map; /* set last */
    uintptr_t bias;
    uintptr_t start;
    size_t size;
    uint8_t *wrapper_bits; /* one for each byte from `start`, or NULL for none */
};

static struct module modules[MOST_MODULES];
static _Atomic size_t module_count;

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (text[0] == prefixes[index][0] &&
            strncmp(text, prefixes[index], strlen(prefixes[index])) == 0)
            return true;
    }
    return false;
}

static bool is_wrapper_name(const char *name)
{
    if (name[0] == '_' && name[1] == 'Z')
        return starts_with_any(name + 2 + strspn(name + 2, "ZNKVRO"), mangled_wrappers,
                               HL_COUNT(mangled_wrappers));
    for (size_t index = 0; index < HL_COUNT(plain_wrapper_parts); index++) {
        if (strstr(name, plain_wrapper_parts[index]))
            return true;
    }
    return false;
}

static void mark(struct module *module, uintptr_t start, size_t size)
{
    size_t offset = start - module->start;
    if (offset > module->size || size > module->size - offset)
        return;
    if (!module->wrapper_bits)
        module->wrapper_bits = hl_map_zeros(module->size / 8 + 1);
    for (; module->wrapper_bits && size > 0; offset++, size--)
        module->wrapper_bits[offset / 8] |= (uint8_t)(1 << offset % 8);
}

struct image {
    const char *bytes;
    size_t size;
};

static const void *part_of(struct image image, size_t offset, size_t size, size_t alignment)
{
    bool fits = offset <= image.size && size <= image.size - offset && offset % alignment == 0;
    return fits ? image.bytes + offset : NULL;
}

static void mark_symbols(struct module *module, struct image image, const ElfW(Shdr) * table,
                         const ElfW(Shdr) * strings)
{
    const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size, sizeof(void *));
    const char *names = part_of(image, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return;
    for (size_t index = 0; index < table->sh_size / sizeof(*symbols); index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size > 0 &&
            symbol->st_name < strings->sh_size && is_wrapper_name(names + symbol->st_name))
            mark(module, module->bias + symbol->st_value, symbol->st_size);
    }
}

static void mark_image(struct module *module, struct image image)
{
    const ElfW(Ehdr) *header = part_of(image, 0, sizeof(*header), 1);
    const ElfW(Shdr) *sections =
        header
            ? part_of(image, header->e_shoff, header->e_shnum * sizeof(*sections), sizeof(void *))
            : NULL;
    const ElfW(Shdr) *best = NULL;
    for (size_t index = 0; sections && index < header->e_shnum; index++) {
        if (sections[index].sh_type == SHT_SYMTAB ||
            (sections[index].sh_type == SHT_DYNSYM && !best))
            best = &sections[index];
    }
    if (best && best->sh_link < header->e_shnum)
        mark_symbols(module, image, best, &sections[best->sh_link]);
}

/* Two threads may both add a module. That wastes a slot, and saves a lock. */
static const struct module *load_module(const struct link_map *map, uintptr_t start, size_t size)
{
    for (size_t index = 0; index < HL_MIN((size_t)module_count, MOST_MODULES); index++) {
        if (modules[index].map == map && modules[index].start == start &&
            modules[index].size == size)
            return &modules[index];
    }
    size_t index = module_count++;
    if (index >= MOST_MODULES)
        return NULL;
    struct module *module = &modules[index];
    module->bias = map->l_addr;
    module->start = start;
    module->size = size;

    struct image image;
    image.bytes = hl_map_file(map->l_name[0] ? map->l_name : "/proc/self/exe", false, &image.size);
    if (image.bytes) {
        mark_image(module, image);
        hl_unmap(image.bytes, image.size);
    }
    module->map = map;
    return module;
}

static const struct link_map *find_module(uintptr_t address, uintptr_t *start, size_t *size)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return NULL;
    *start = (uintptr_t)found.dlfo_map_start;
    *size = (uintptr_t)found.dlfo_map_end - *start;
    return found.dlfo_link_map;
#else
    /* Before glibc 2.35. The dynamic section lies after the code. */
    Dl_info found;
    struct link_map *map;
    if (!dladdr1((void *)address, &found, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    *start = (uintptr_t)found.dli_fbase;
    *size = (uintptr_t)map->l_ld - *start;
    return map;
#endif
}

bool hl_is_in_wrapper(uintptr_t return_address)
{
    uintptr_t call = return_address - 1;
    uintptr_t start;
    size_t size;
    const struct link_map *map = find_module(call, &start, &size);
    if (!map)
        return false;
    const char *slash = strrchr(map->l_name, '/');
    if (starts_with_any(slash ? slash + 1 : map->l_name, runtime_libraries,
                        HL_COUNT(runtime_libraries)))
        return true;

    const struct module *module = load_module(map, start, size);
    size_t offset = call - start;
    return module && module->wrapper_bits && offset < size &&
           (module->wrapper_bits[offset / 8] >> offset % 8 & 1);
}
