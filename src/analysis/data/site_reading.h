/* What the source says about one recorded call stack of allocations. */
#pragma once

#include "analysis/session/session.h"
#include "symbols/allocation/site.h"

struct hl_code_place {
    struct hl_source_frame frame;
    /* Without a line: the function or else the binary, if either is known, and how far into it. */
    const char *name;
    uint64_t offset;
};

enum hl_size_accuracy { HL_SIZE_EXACT, HL_SIZE_PEAK_IS_BOUND, HL_SIZE_ESTIMATED };

struct hl_source_site {
    enum hl_site_kind kind;
    struct hl_source_frame frame; /* that called the allocator */
    struct hl_code_place function, caller;
    bool has_caller;
    const char *holder; /* these three are NULL when not known */
    const struct hl_type *container;
    const struct hl_type *type; /* of its usual allocation, or of the elements */
    bool is_array;
    struct hl_object *module; /* of thread-local data */
    unsigned rank;            /* from 1, among the sites that differ only in their lines */

    uint64_t count, bytes, freed; /* over the whole run */
    uint64_t peak_bytes;          /* live at once; 0 when not known */
    enum hl_size_accuracy accuracy;
};

/* A site as one function on the stack sees it, without its totals. */
struct hl_site_reading {
    struct hl_source_site site;
    size_t last_frame; /* the outermost that it depends on */
};

struct hl_stack_reading {
    struct hl_site_reading inner, outer; /* see hl_allocation_site's views */
    struct hl_site_types types;
};

/* False when memory runs out. */
bool hl_read_site(const struct hl_session *session, struct hl_site_reader *reader,
                  const struct hl_site *recorded, struct hl_stack_reading *reading);
