/*
 * What the recorder took from live processes and stored in the recording, since it would not be
 * found later: JIT maps, and the names under which binaries without a build ID were kept.
 */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/warnings.h"
#include "perfdata/extension.h"
#include "process/mapping.h"

struct hl_attached_jit_map {
    struct hl_buffer text;
    uint64_t process_start; /* in seconds since 1970; an older map is another process's */
};

/* Zeroed is empty. */
struct hl_attachments {
    struct hl_map jit_maps;   /* by process ID */
    struct hl_map kept_files; /* by path, device and inode */
};

/* The pieces of one process's map are joined in the order of the file. `text` may be empty. */
void hl_attach_jit_map(struct hl_packer *out, uint32_t pid, uint64_t process_start,
                       const char *text, size_t size);

/* `device` and `inode` are as in the file's MMAP2 records. */
void hl_attach_kept_file(struct hl_packer *out, const char *path, uint64_t device, uint64_t inode,
                         const uint8_t key[HL_BACKING_ID_SIZE]);

/* Takes each record of a recording, in file order, and ignores those that are not for it. */
bool hl_attachments_read_record(struct hl_attachments *attachments, const struct hl_record *record,
                                struct hl_warnings *warnings, struct hl_error *error);

/* Each gives NULL when the recording has none. */
const struct hl_attached_jit_map *hl_attached_jit_map(const struct hl_attachments *attachments,
                                                      const struct hl_backing *backing);
const uint8_t *hl_attached_key(const struct hl_attachments *attachments,
                               const struct hl_backing *backing);

void hl_attachments_free(struct hl_attachments *attachments);
