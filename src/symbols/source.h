/*
 * From an object's code addresses to its source, through DWARF. Any thread may ask. Each call holds
 * the object's lock, and the first reads its debug information. Strings live as long as the set.
 */
#pragma once

#include "symbols/source_frame.h"
#include "symbols/symbols.h"

bool hl_object_line(struct hl_object *object, uint64_t address, struct hl_source_line *line);

/*
 * The functions that are running at an address, from the innermost inlined one to the one that
 * holds the code, each with the line that it has reached. Without DWARF, the symbol alone. Returns
 * how many were stored; when there is no room for all, the innermost are left out.
 */
size_t hl_object_frames(struct hl_object *object, uint64_t address, struct hl_source_frame *frames,
                        size_t capacity);

/*
 * The innermost of those frames that is not a library's, or else the outermost. A C++ function has
 * its parameters. Without DWARF for the function, its name is NULL.
 */
struct hl_source_frame hl_object_own_frame(struct hl_object *object, uint64_t address);

/* Of C++ or Rust. */
bool hl_is_standard_library(const struct hl_source_frame *frame);

/* The standard library, the compiler's and the system's headers, and installed packages. */
bool hl_is_library(const struct hl_source_frame *frame);

/* libc, libstdc++, an allocator and the like. */
bool hl_object_is_runtime_library(const struct hl_object *object);
