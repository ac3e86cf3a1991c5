/*
 * How a program tells a recorder the name of a range of memory: it maps an empty file whose name
 * says it. The kernel records the mapping with its time and process, like any, and a recorder that
 * comes later finds it in /proc/PID/maps.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

#define HL_MEMORY_MARKER "hwlens-name-" /* then the version */

enum { HL_LONGEST_MEMORY_NAME = 200 }; /* the kernel takes 249 bytes for the file's */

/* An empty name clears the range. NULL on failure, with errno set. */
void *hl_memory_marker_map(uint64_t start, uint64_t size, const char *name);
void hl_memory_marker_unmap(void *marker);

/* False unless the path is that of a marker of a known version. `name` points into it. */
bool hl_memory_marker_parse(const char *path, uint64_t *start, uint64_t *size,
                            struct hl_span *name);
