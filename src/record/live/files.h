/* The files that live processes have mapped, each opened once. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/live/open.h"
#include "symbols/elf/file.h"

struct hl_live_file {
    /* It is read, not mapped: a file that shrinks must not end the recording with SIGBUS. */
    struct hl_elf elf;
    int descriptor;      /* -1 for the vDSO, which `elf` has a copy of */
    const char *problem; /* why `elf` is closed; else NULL */
    bool is_generated;   /* the code was made at run time, and has no file */
};

struct hl_live_files {
    struct hl_map by_identity;
    struct hl_live_file *vdso; /* every 64-bit process on this kernel has the same one */
    struct hl_arena arena;
};

struct hl_live_files hl_live_files_make(void);

/* Never NULL. One file has one pointer, which lasts as long as the set. */
const struct hl_live_file *hl_live_files_find(struct hl_live_files *files, uint32_t pid,
                                              const struct hl_mapped_file *mapped);

bool hl_live_file_read(const struct hl_live_file *file, uint64_t offset, void *bytes, size_t size);

void hl_live_files_free(struct hl_live_files *files);
