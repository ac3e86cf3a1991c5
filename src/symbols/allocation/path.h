/* An address, written as a root and the pointers to follow from it, and its name in the source. */
#pragma once

#include "symbols/dwarf/entry.h"
#include "symbols/types.h"

enum { HL_MOST_STEPS = 4 };

/* Add the first offset to the root's address; then, for each further one, load and add. */
struct hl_steps {
    uint64_t offsets[HL_MOST_STEPS];
    uint32_t count;
    uint32_t indexed; /* a bit for each step that also adds some number of elements */
};

enum hl_root {
    HL_ROOT_NONE,
    HL_ROOT_LOCAL,
    HL_ROOT_GLOBAL,
    HL_ROOT_STACK,    /* what register `base` points to */
    HL_ROOT_ARGUMENT, /* register `base` on entry, taken as a variable */
    HL_ROOT_RESULT,   /* register `base` on return, likewise */
};

struct hl_path {
    enum hl_root root;
    unsigned base;
    Dwarf_Die variable;
    uint64_t function; /* that declares a local; see hl_location. 0 when it is not known. */
    struct hl_steps steps;
};

struct hl_paths HL_ARRAY_OF(struct hl_path);

/* What lies at the end of a path. */
struct hl_target {
    const char *name;                /* "grid.index", "rows[]", "Graph.edges" for `this` */
    const struct hl_type *pointer;   /* NULL unless it is one */
    const struct hl_type *container; /* the standard library's, if it is part of one */
    bool is_in_own_container;        /* the program's template, which the name then stops at */
    bool is_plain;                   /* the variable itself, and no part of it or through it */
};

/* For a local or a global. False when the types do not allow the path. */
bool hl_path_target(struct hl_debug_info *info, const struct hl_path *path, struct hl_arena *arena,
                    struct hl_target *target);

/* Whether it is a class such as std::map or Vec, whose methods allocate for the object itself. */
bool hl_type_is_container(const struct hl_type *type);

/* Its first pointer, if the record's pointers all have one type, as an array class's do. */
const struct hl_member *hl_type_sole_pointer(const struct hl_type *record);
