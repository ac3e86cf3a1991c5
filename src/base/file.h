/* Opening files that strangers name, and replacing files without ever showing half of one. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/*
 * Opens a regular file for reading; a FIFO or device is refused without being opened. Returns the
 * descriptor or -1. A missing file is HL_ERROR_NOT_FOUND. `size` may be NULL.
 */
int hl_open_regular(const char *path, uint64_t *size, struct hl_error *error);

/* Appends a whole file to `contents`. It may be a pipe. More than `limit` bytes is an error. */
bool hl_read_file(const char *path, size_t limit, struct hl_buffer *contents,
                  struct hl_error *error);

/* The same from a descriptor. `path` is for messages. */
bool hl_read_to_end(int descriptor, const char *path, size_t limit, struct hl_buffer *contents,
                    struct hl_error *error);

/* Retries short and interrupted writes. On failure errno tells why. */
bool hl_write_all(int descriptor, const void *bytes, size_t size);

/* Readers of `path` see the old contents or the new, whatever happens to this process. */
bool hl_replace_file(const char *path, const void *bytes, size_t size, mode_t mode,
                     struct hl_error *error);

/* Whether both name one regular file. Either may be NULL. */
bool hl_is_same_file(const char *path, const char *other);
/* False for NULL, "-", a device or a pipe, which must be written to rather than replaced. */
bool hl_is_replaceable(const char *path);
