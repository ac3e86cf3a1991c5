/* Finds the very file that a process mapped, also in a container or after it was deleted. */
#pragma once

#include "base/map.h"
#include "record/timer/binary.h"

/* As an MMAP2 record tells it: with an inode or with a build ID. */
struct hl_mapped_file {
    const char *path;
    uint64_t inode;
    uint8_t build_id[HL_BUILD_ID_RECORDED];
    uint8_t build_id_size;
};

struct hl_binaries {
    struct hl_map by_identity;
    struct hl_binary *vdso;
};

struct hl_binaries hl_binaries_make(void);

/* NULL for code without a file, and for a file that has been replaced. */
struct hl_binary *hl_binaries_find(struct hl_binaries *binaries, uint32_t pid,
                                   const struct hl_mapped_file *file, struct hl_error *error);

void hl_binaries_free(struct hl_binaries *binaries);
