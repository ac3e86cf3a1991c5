/* From the call stack of an allocation to the line of the program that asked, and for what type. */
#pragma once

#include "symbols/source.h"
#include "symbols/types.h"

struct hl_return_address {
    struct hl_object *object; /* NULL when it is not known */
    uint64_t address;         /* as hl_object_address gives it */
};

enum { HL_MOST_SITE_TYPES = 6 };

struct hl_site_type {
    const struct hl_type *type;
    bool single;    /* it may be a part of the object, so it is no evidence of an array */
    uint8_t header; /* bytes before the first element, where `new T[n]` keeps n for `delete[]` */
};

/* The types that the code treats the result as. */
struct hl_site_types {
    size_t count;
    struct hl_site_type items[HL_MOST_SITE_TYPES];
};

struct hl_allocation_site {
    size_t frame;                 /* which of the return addresses it is */
    struct hl_source_frame place; /* zeroed when nothing is known of that one */
    struct hl_site_types types;
};

/*
 * The first caller outside allocators and the standard library, inlined or not; when there is none,
 * the outermost. The stack is innermost first, and has at least one address.
 */
struct hl_allocation_site hl_allocation_site_of(const struct hl_return_address *stack,
                                                size_t depth);

/*
 * The type of one allocation from the site, or of its elements if it is larger. Zeroed when the
 * size fits none of them.
 */
struct hl_site_type hl_site_type_for(const struct hl_site_types *types, uint64_t size);
