/* Opens a running process's files, also in a container or after they were deleted. */
#pragma once

#include "base/error.h"
#include "perfdata/records.h"
#include "symbols/binary_id.h"

/* As an MMAP2 record tells it: with an inode or with a build ID. */
struct hl_mapped_file {
    const char *path;
    uint64_t start, length;
    uint64_t inode;
    uint8_t build_id[HL_BUILD_ID_RECORDED];
    uint8_t build_id_size;
    bool is_anonymous; /* see hl_mmap_is_anonymous */
};

/* The path is still the record's. */
struct hl_mapped_file hl_mapped_file_of(const struct hl_mmap_record *mmap);

/* A descriptor of the very file that was mapped, or -1. */
int hl_open_mapped_file(uint32_t pid, const struct hl_mapped_file *mapped, struct hl_error *error);

/* The same, but only by its path as this process sees it. */
int hl_open_mapped_file_here(const struct hl_mapped_file *mapped, struct hl_error *error);

/* Opens a regular file by its path as that process sees it. */
int hl_open_in_root(uint32_t pid, const char *path, struct hl_error *error);

/* Unknown if it has none, or is not an ELF file. */
struct hl_binary_id hl_build_id_of_descriptor(int descriptor);
