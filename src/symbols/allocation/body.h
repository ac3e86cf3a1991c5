/* The code and the variables of a function that allocates. All use holds the object's lock. */
#pragma once

#include "code/architecture.h"
#include "code/graph.h"
#include "symbols/typing/locations.h"

struct hl_body {
    struct hl_debug_info *info;
    Dwarf_Die function;
    uint64_t entry;
    const struct hl_architecture *architecture;
    struct hl_flow_graph graph; /* empty without a decoder */
    struct hl_locations locals; /* those in memory all have a `piece_size` */
    struct hl_arena arena;
};

/* The architecture must be one that we know. What cannot be read is left empty. */
void hl_body_read(struct hl_body *body, struct hl_debug_info *info, Dwarf_Die *function);
void hl_body_free(struct hl_body *body);

/* The call that returns to an address, or NULL. */
const struct hl_instruction *hl_body_call_before(const struct hl_body *body,
                                                 uint64_t return_address);

/* The linker's name for what a direct call or jump leads to, or "". */
const char *hl_body_callee(const struct hl_body *body, const struct hl_instruction *call);

struct hl_register_offset {
    unsigned base; /* HL_NO_REGISTER when it is not known */
    uint64_t offset;
};

/* What HL_FRAME_ADDRESS stands for at an instruction. */
struct hl_register_offset hl_frame_address_at(struct hl_body *body, uint64_t address);

static inline struct hl_register_offset hl_location_place(const struct hl_location *local,
                                                          struct hl_register_offset frame)
{
    return local->base == HL_FRAME_ADDRESS
               ? (struct hl_register_offset){frame.base, frame.offset + local->offset}
               : (struct hl_register_offset){local->base, local->offset};
}

static inline bool hl_location_covers(const struct hl_location *local, uint64_t address)
{
    return address - local->start < local->end - local->start;
}
