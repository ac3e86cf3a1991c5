/*
 * What one frame of an allocation's call stack does with the block: the types that it takes it for,
 * the variables that hold it, and how it reaches the caller.
 */
#pragma once

#include "symbols/allocation/body.h"
#include "symbols/allocation/path.h"
#include "symbols/allocation/roles.h"
#include "symbols/allocation/site_types.h"

/* Where a function leaves the pointer for its caller. */
struct hl_handover {
    enum hl_root root; /* an argument, the result, or none */
    unsigned base;
    struct hl_steps steps;
    uint64_t offset;   /* of the pointer in the block; may be HL_SOMEWHERE_INSIDE */
    bool is_container; /* the steps lead to a container that owns the block, not to a pointer */
};

/* To what an argument points to. */
static inline struct hl_handover hl_through_argument(unsigned base, bool is_container)
{
    return (struct hl_handover){HL_ROOT_ARGUMENT, base, {.count = 2}, .is_container = is_container};
}

/* One of the frame's functions, inlined or not. */
struct hl_receiver {
    struct hl_scope_frame frame;
    struct hl_role role;
    struct hl_target variable; /* a local pointer to the block; zeroed if none was found */
    struct hl_target member;   /* or a global, or a container */
    bool member_is_callers;    /* it is reached through a parameter */
    bool keeps;                /* it stores a pointer into the block beyond its own stack */
    bool returns_block;
    bool hands_on; /* to its caller, in any way */
};

struct hl_receipt {
    struct hl_receiver *receivers; /* innermost first */
    size_t count;
    struct hl_site_types types;
    struct hl_handover onward;
};

/* How a library function that is not inlined hands on what it allocates, if its type says so. */
bool hl_library_handover(struct hl_debug_info *info, const struct hl_architecture *architecture,
                         Dwarf_Die *function, struct hl_handover *onward);

/* Fills in a receipt whose receivers have their frames and roles. */
void hl_receive(struct hl_body *body, uint64_t return_address, struct hl_handover incoming,
                struct hl_receipt *receipt);
