/*
 * System calls made directly: libc's wrappers may be interposed, also by this library, and some are
 * points at which a thread can be cancelled.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A whole regular file, or NULL. A writable mapping is shared. */
void *hl_map_file(const char *path, bool writable, size_t *size);
void *hl_map_zeros(size_t size);
void hl_unmap(const void *start, size_t size);

void hl_pause(long nanoseconds);
