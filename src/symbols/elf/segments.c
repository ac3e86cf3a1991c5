#include "symbols/elf/segments.h"

static bool is_debug_file(const struct hl_elf *elf)
{
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(elf, &section)) {
        if (section.header.sh_flags & SHF_EXECINSTR)
            return section.header.sh_type == SHT_NOBITS;
    }
    return false;
}

/*
 * objcopy rewrites a debug file's offsets. Linkers put each segment at the first free offset that
 * agrees with its address modulo the alignment, which gives them back. That stops working after a
 * writable segment, since nothing tells how much of it was in the file.
 */
static void recover_offsets(struct hl_segments *segments)
{
    uint64_t free_offset = 0;
    bool known = true;
    for (size_t i = 0; i < segments->loaded.count; i++) {
        struct hl_elf_segment *segment = &segments->loaded.items[i];
        uint64_t padding = (segment->address - free_offset) % HL_MAX(segment->alignment, 1);
        segment->offset = known ? free_offset + padding : UINT64_MAX;
        segment->file_size = known ? segment->memory_size : 0;
        free_offset = segment->offset + segment->file_size;
        known &= !segment->writable;
    }
}

bool hl_segments_read(struct hl_segments *segments, const struct hl_elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; i < elf->header.e_phnum && gelf_getphdr(elf->handle, i, &header); i++) {
        struct hl_elf_segment segment = {
            .address = header.p_vaddr,
            .memory_size = header.p_memsz,
            .offset = header.p_offset,
            .file_size = header.p_filesz,
            .alignment = header.p_align,
            .executable = header.p_flags & PF_X,
            .writable = header.p_flags & PF_W,
        };
        if (header.p_type == PT_TLS)
            segments->thread_local = segment;
        if (header.p_type == PT_LOAD && !hl_array_push(&segments->loaded, segment))
            return false;
    }
    if (is_debug_file(elf))
        recover_offsets(segments);
    return true;
}

bool hl_segments_address(const struct hl_segments *segments, uint64_t offset, uint64_t *address)
{
    /* The start of .bss shares a page with the file's last bytes, and so has offsets too. */
    const struct hl_elf_segment *best = NULL;
    for (size_t i = 0; i < segments->loaded.count; i++) {
        const struct hl_elf_segment *segment = &segments->loaded.items[i];
        if (offset < segment->offset || offset - segment->offset >= segment->memory_size)
            continue;
        best = segment;
        if (offset - segment->offset < segment->file_size)
            break;
    }
    if (best)
        *address = best->address + (offset - best->offset);
    return best != NULL;
}

/* lld and mold pack segments, so a mapping also holds the edges of its neighbours in the file. */
static const struct hl_elf_segment *find_mapped(const struct hl_segments *segments, uint64_t length,
                                                uint64_t offset, bool executable)
{
    const struct hl_elf_segment *best = NULL;
    uint64_t most_shared = 0;
    for (size_t i = 0; i < segments->loaded.count; i++) {
        const struct hl_elf_segment *segment = &segments->loaded.items[i];
        uint64_t first = HL_MAX(offset, segment->offset);
        uint64_t last = HL_MIN(offset + length, segment->offset + segment->file_size);
        if (segment->executable == executable && first < last && last - first > most_shared) {
            best = segment;
            most_shared = last - first;
        }
    }
    return best;
}

bool hl_segments_image(const struct hl_segments *segments, uint64_t start, uint64_t length,
                       uint64_t offset, bool executable, struct hl_image *image)
{
    const struct hl_elf_segment *mapped = find_mapped(segments, length, offset, executable);
    if (!mapped)
        return false;
    const struct hl_elf_segment *first = &segments->loaded.items[0];
    const struct hl_elf_segment *last = &segments->loaded.items[segments->loaded.count - 1];
    image->bias = (start - offset) - (mapped->address - mapped->offset);
    image->start = image->bias + first->address;
    image->end = image->bias + last->address + last->memory_size;
    return true;
}
