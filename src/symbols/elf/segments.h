/* How a file lies in memory, from its program headers. */
#pragma once

#include "base/array.h"
#include "symbols/elf/file.h"
#include "symbols/values.h"

struct hl_elf_segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t offset; /* in the file that ran */
    uint64_t file_size;
    uint64_t alignment;
    bool executable;
    bool writable;
};

struct hl_segments {
    HL_ARRAY(struct hl_elf_segment) loaded;
    struct hl_elf_segment thread_local; /* the template of each thread's variables; may be empty */
};

/* `elf` is the file that ran or, failing that, its debug file. False when memory runs out. */
bool hl_segments_read(struct hl_segments *segments, const struct hl_elf *elf);

bool hl_segments_address(const struct hl_segments *segments, uint64_t offset, uint64_t *address);

/* As hl_object_image. */
bool hl_segments_image(const struct hl_segments *segments, uint64_t start, uint64_t length,
                       uint64_t offset, bool executable, struct hl_image *image);
