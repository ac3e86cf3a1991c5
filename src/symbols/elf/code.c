#include "symbols/elf/code.h"

#include <pthread.h>

#include "code/functions.h"
#include "symbols/elf/functions.h"

struct loaded_section {
    uint64_t address;
    struct hl_cursor contents;
};

struct hl_elf_code {
    const struct hl_elf *elf;
    HL_ARRAY(struct loaded_section) sections;
    bool has_instructions; /* a debug file has none */

    pthread_mutex_t lock; /* for the rest */
    struct hl_functions functions;
    bool has_boundaries;
};

static size_t read_section(const void *source, uint64_t address, void *bytes, size_t size)
{
    const struct hl_elf_code *code = source;
    for (size_t i = 0; i < code->sections.count; i++) {
        const struct loaded_section *section = &code->sections.items[i];
        uint64_t offset = address - section->address;
        if (offset < section->contents.left) {
            size = (size_t)HL_MIN(size, section->contents.left - offset);
            memcpy(bytes, section->contents.next + offset, size);
            return size;
        }
    }
    return 0;
}

/* From the file as a whole, since libelf is not thread-safe when it first reads a section. */
static bool list_sections(struct hl_elf_code *code, const struct hl_elf *elf)
{
    size_t file_size = 0;
    const char *file = elf_rawfile(elf->handle, &file_size);
    for (struct hl_elf_section section = {0}; hl_elf_next_section(elf, &section);) {
        const GElf_Shdr *header = &section.header;
        if (!(header->sh_flags & SHF_ALLOC) || header->sh_type != SHT_PROGBITS ||
            header->sh_offset >= file_size || header->sh_size > file_size - header->sh_offset)
            continue;
        struct loaded_section loaded = {
            header->sh_addr, hl_cursor_over(file + header->sh_offset, header->sh_size, false)};
        code->has_instructions |= (header->sh_flags & SHF_EXECINSTR) != 0;
        if (!hl_array_push(&code->sections, loaded))
            return false;
    }
    return true;
}

struct hl_elf_code *hl_elf_code_new(const struct hl_elf *elf, const struct hl_segments *segments)
{
    struct hl_elf_code *code = calloc(1, sizeof(*code));
    if (!code)
        return NULL;
    pthread_mutex_init(&code->lock, NULL);
    code->elf = elf;
    const struct hl_architecture *architecture = elf->handle ? hl_elf_decoder(elf) : NULL;
    /* The sections of a file that is not linked yet all start at 0. */
    if (!architecture || elf->header.e_type == ET_REL)
        return code;
    code->functions = hl_functions_make(
        (struct hl_code){architecture, read_section, code, hl_elf_fixed_range(elf, segments)});
    if (list_sections(code, elf))
        return code;
    hl_elf_code_free(code);
    return NULL;
}

const struct hl_code *hl_elf_code(const struct hl_elf_code *code)
{
    return code && code->has_instructions ? &code->functions.code : NULL;
}

static void lock_functions(struct hl_elf_code *code)
{
    pthread_mutex_lock(&code->lock);
    if (!code->has_boundaries && !hl_elf_read_boundaries(code->elf, &code->functions.boundaries))
        hl_array_free(&code->functions.boundaries);
    code->has_boundaries = true;
}

const struct hl_code_range *hl_elf_function_range(struct hl_elf_code *code, uint64_t address)
{
    if (!hl_elf_code(code))
        return NULL;
    lock_functions(code);
    const struct hl_code_range *range = hl_boundaries_find(&code->functions.boundaries, address);
    pthread_mutex_unlock(&code->lock);
    return range;
}

const struct hl_function *hl_elf_function_at(struct hl_elf_code *code, uint64_t address)
{
    if (!hl_elf_code(code))
        return NULL;
    struct hl_error ignored;
    lock_functions(code);
    const struct hl_function *function = hl_functions_at(&code->functions, address, &ignored);
    pthread_mutex_unlock(&code->lock);
    return function;
}

void hl_elf_code_free(struct hl_elf_code *code)
{
    if (!code)
        return;
    hl_functions_free(&code->functions);
    hl_array_free(&code->sections);
    pthread_mutex_destroy(&code->lock);
    free(code);
}
