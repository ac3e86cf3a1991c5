/* What a function's name and declaration say about its part in an allocation. */
#pragma once

#include "symbols/dwarf/scopes.h"
#include "symbols/types.h"

struct hl_role {
    bool is_library;
    bool is_allocator; /* the program's own malloc, which is never the site */
    bool is_named_like_allocator;
    bool is_template;
    bool is_constructor;
    bool is_array_method; /* of a template whose pointers all have one type */
    bool returns_pointer;
    const struct hl_type *pointee; /* of that; NULL for void */
};

struct hl_role hl_role_of(struct hl_debug_info *info, struct hl_scope_frame *frame);

/* Without DWARF. The name is demangled, or NULL. */
struct hl_role hl_role_of_name(const char *function);

/* The type that a container's allocator, or Rust's Box, Vec or hash table, asks for. */
struct hl_requested_type {
    const struct hl_type *type; /* NULL if the function is none of those */
    bool is_bucket;
};

struct hl_requested_type hl_requested_type_of(struct hl_debug_info *info,
                                              struct hl_scope_frame *frame, bool is_inlined);

/* Newer versions of clang note the type at the call. NULL if there is no such note. */
const struct hl_type *hl_noted_type(struct hl_debug_info *info, Dwarf_Die *function,
                                    uint64_t return_address);
