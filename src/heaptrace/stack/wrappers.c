#include "heaptrace/stack/wrappers.h"

#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"
#include "record/heap/launch/files.h"

enum { BYTES_PER_BIT = 16 };

/* What follows _Z, _ZN and the like in the names of C++'s and Rust's standard libraries. */
static const char *const mangled_starts[] = {"St", "Sa", "Sb",    "Ss",   "9__gnu_cxx",
                                             "nw", "na", "4core", "3std", "9hashbrown"};
static const char *const parts[] = {"lloc", "strdup", "strndup", "memalign"};
static const char *const rust_crates[] = {"4core", "3std", "9hashbrown"};
static const char *const rust_paths[] = {"core..", "std..", "hashbrown.."};

static uintptr_t code_start;
static size_t code_size;
static uint8_t *wrapper_bits; /* NULL if the program is stripped */

static bool contains_any(const char *name, const char *const *texts, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (strstr(name, texts[index]))
            return true;
    }
    return false;
}

static bool is_wrapper_name(const char *name)
{
    if (name[0] == '_' && name[1] == 'R' && contains_any(name, rust_crates, HL_COUNT(rust_crates)))
        return true;
    if (name[0] != '_' || name[1] != 'Z')
        return contains_any(name, parts, HL_COUNT(parts));
    if (strstr(name, "$LT$") && contains_any(name, rust_paths, HL_COUNT(rust_paths)))
        return true;
    for (name += 2; *name && strchr("ZNKVRO", *name);)
        name++;
    for (size_t index = 0; index < HL_COUNT(mangled_starts); index++) {
        if (strncmp(name, mangled_starts[index], strlen(mangled_starts[index])) == 0)
            return true;
    }
    return contains_any(name, parts, 1);
}

static void mark(uintptr_t start, size_t size)
{
    size_t offset = start - code_start;
    if (offset >= code_size || size > code_size - offset)
        return;
    for (size_t bit = offset / BYTES_PER_BIT; bit <= (offset + size - 1) / BYTES_PER_BIT; bit++)
        wrapper_bits[bit / 8] |= (uint8_t)(1 << bit % 8);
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

static void *map(size_t size, int protection, int flags, int descriptor)
{
    long start = syscall(SYS_mmap, NULL, size, protection, flags, (long)descriptor, 0L);
    return start == -1 ? NULL : (void *)start;
}

static void mark_symbols(uintptr_t bias, struct image image, const ElfW(Shdr) * table,
                         const ElfW(Shdr) * strings)
{
    const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size, sizeof(void *));
    const char *names = part_of(image, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return;
    wrapper_bits = map(code_size / BYTES_PER_BIT / 8 + 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (size_t index = 0; wrapper_bits && index < table->sh_size / sizeof(*symbols); index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size > 0 &&
            symbol->st_name < strings->sh_size && is_wrapper_name(names + symbol->st_name))
            mark(bias + symbol->st_value, symbol->st_size);
    }
}

static void mark_image(uintptr_t bias, struct image image)
{
    const ElfW(Ehdr) *header = part_of(image, 0, sizeof(*header), 1);
    const ElfW(Shdr) *sections =
        header
            ? part_of(image, header->e_shoff, header->e_shnum * sizeof(*sections), sizeof(void *))
            : NULL;
    for (size_t index = 0; sections && !wrapper_bits && index < header->e_shnum; index++) {
        if (sections[index].sh_type == SHT_SYMTAB && sections[index].sh_link < header->e_shnum)
            mark_symbols(bias, image, &sections[index], &sections[sections[index].sh_link]);
    }
}

void hl_wrappers_find(const struct hl_module *program)
{
    int file = hl_open_quietly("/proc/self/exe", O_RDONLY);
    if (file < 0)
        return;
    struct stat status;
    struct image image = {0};
    if (hl_status_of(file, &status))
        image.bytes = map(image.size = (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file);
    syscall(SYS_close, file);
    if (!image.bytes)
        return;
    code_start = program->start;
    code_size = program->end - program->start;
    mark_image(program->bias, image);
    syscall(SYS_munmap, image.bytes, image.size);
}

enum hl_function_kind hl_program_function_at(uintptr_t address)
{
    if (!wrapper_bits || address - code_start >= code_size)
        return HL_FUNCTION_UNKNOWN;
    size_t bit = (address - code_start) / BYTES_PER_BIT;
    return wrapper_bits[bit / 8] >> bit % 8 & 1 ? HL_FUNCTION_WRAPPER : HL_FUNCTION_ORDINARY;
}
