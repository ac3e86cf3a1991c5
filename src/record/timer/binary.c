#include "record/timer/binary.h"

#include "base/map.h"
#include "code/functions.h"
#include "symbols/elf/functions.h"

struct hl_binary {
    const struct hl_live_file *file;
    struct hl_segments segments;
    struct hl_functions functions;
    struct hl_map sites; /* by file offset */
    struct hl_arena arena;
};

static size_t read_data(const void *file, uint64_t address, void *bytes, size_t size)
{
    const struct hl_binary *binary = file;
    for (size_t i = 0; i < binary->segments.loaded.count; i++) {
        const struct hl_elf_segment *segment = &binary->segments.loaded.items[i];
        uint64_t offset = address - segment->address;
        if (offset < segment->file_size) {
            size = (size_t)HL_MIN(size, segment->file_size - offset);
            return hl_live_file_read(binary->file, segment->offset + offset, bytes, size) ? size
                                                                                          : 0;
        }
    }
    return 0;
}

static bool read_layout(struct hl_binary *binary, const struct hl_elf *elf, struct hl_error *error)
{
    if (hl_elf_decoder(elf) != hl_host_architecture())
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "it is not 64-bit code of this machine");
    if (!hl_segments_read(&binary->segments, elf))
        return hl_fail_memory(error);
    binary->functions = hl_functions_make((struct hl_code){
        hl_host_architecture(), read_data, binary, hl_elf_fixed_range(elf, &binary->segments)});
    return hl_elf_read_boundaries(elf, &binary->functions.boundaries) || hl_fail_memory(error);
}

struct hl_binary *hl_binary_open(const struct hl_live_file *file, struct hl_error *error)
{
    struct hl_binary *binary = calloc(1, sizeof(*binary));
    if (!binary) {
        hl_error_set_memory(error);
        return NULL;
    }
    binary->file = file;
    binary->sites = hl_map_make(1, sizeof(struct hl_timer_site *));
    if (read_layout(binary, &file->elf, error))
        return binary;
    hl_binary_close(binary);
    return NULL;
}

struct hl_timer_site *hl_binary_site(struct hl_binary *binary, uint64_t file_offset,
                                     struct hl_error *error)
{
    struct hl_timer_site **known = hl_map_find(&binary->sites, &file_offset);
    if (known)
        return *known;

    uint64_t address;
    if (!hl_segments_address(&binary->segments, file_offset, &address)) {
        hl_error_set(error, HL_ERROR_INPUT, HL_NO_POSITION, "code ran outside its segments");
        return NULL;
    }
    const struct hl_function *function = hl_functions_at(&binary->functions, address, error);
    if (!function)
        return NULL;
    struct hl_timer_site *site = hl_site_new(function, address, &binary->arena);
    known = site ? hl_map_insert(&binary->sites, &file_offset, NULL) : NULL;
    if (!known) {
        hl_error_set_memory(error);
        return NULL;
    }
    return *known = site;
}

void hl_binary_close(struct hl_binary *binary)
{
    if (!binary)
        return;
    hl_array_free(&binary->segments.loaded);
    hl_functions_free(&binary->functions);
    hl_map_free(&binary->sites);
    hl_arena_free(&binary->arena);
    free(binary);
}
