/* From the call stack of an allocation to the line that asked, the type, and who holds the block.
 */
#pragma once

#include "symbols/allocation/site_types.h"
#include "symbols/source.h"

struct hl_return_address {
    struct hl_object *object; /* NULL when it is not known */
    uint64_t address;         /* as hl_object_address gives it */
};

struct hl_site_frame {
    size_t frame;                  /* which of the return addresses it is */
    struct hl_source_frame source; /* zeroed when nothing is known of that one */
};

/* "NAME, allocated in FUNCTION, from CALLER". Strings live as long as the set of symbols. */
struct hl_site_view {
    const char *holder;              /* the variable or member; NULL when it is not known */
    const struct hl_type *container; /* the holder's type, if it is one of the standard library's */
    struct hl_site_frame function, caller;
    bool has_caller;
};

struct hl_allocation_site {
    /* The first caller outside allocators and the standard library, or else the outermost. */
    struct hl_site_frame place;
    struct hl_site_types types;
    /* From the first function that is no wrapper: one that knows what the block is for. */
    struct hl_site_view view;
    /* From that function's caller if it gets the block; otherwise the same. */
    struct hl_site_view outer_view;
};

/* It remembers the frames that it has read, and is for one thread. NULL when memory runs out. */
struct hl_site_reader *hl_site_reader_new(void);
void hl_site_reader_free(struct hl_site_reader *reader);

/*
 * The stack is innermost first, and has at least one address. `size` is that of a usual block.
 * False when memory runs out.
 */
bool hl_allocation_site_of(struct hl_site_reader *reader, const struct hl_return_address *stack,
                           size_t depth, uint64_t size, struct hl_allocation_site *site);
