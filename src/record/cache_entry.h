/*
 * A file in perf's build-ID cache: ROOT/PATH/ID/elf, where ROOT/.build-id/AB/CDEF... leads to its
 * folder. It is a copy, since a hard link would change with the original, and is made in steps.
 */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"
#include "symbols/binary_id.h"

/* False when there is no cache that could be written. */
bool hl_cache_root(struct hl_buffer *root);

/* `name` is "elf" for the binary and "debug" for its debug file. Gives a descriptor or -1. */
int hl_cache_open(const char *root, const struct hl_binary_id *id, const char *name);

struct hl_cache_copy {
    int source, target;
    struct stat original;
    off_t done;
    struct hl_buffer path, temporary;
};

/* Takes over `source`. End the copy whatever happens. */
bool hl_cache_copy_start(struct hl_cache_copy *copy, int source, const char *root,
                         const char *recorded_path, const struct hl_binary_id *id, const char *name,
                         struct hl_error *error);

/* Copies up to `size` more bytes. After the last, the entry appears under its name. */
bool hl_cache_copy_step(struct hl_cache_copy *copy, size_t size, struct hl_error *error);

void hl_cache_copy_end(struct hl_cache_copy *copy);
