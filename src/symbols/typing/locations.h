/* Where DWARF puts the variables of a function and of all that is inlined into it. */
#pragma once

#include "code/instruction.h"
#include "symbols/dwarf/entry.h"

/* A base that is no register: the stack pointer of the caller, before its call. */
enum { HL_FRAME_ADDRESS = HL_NO_REGISTER };

enum hl_location_kind {
    HL_LOCATION_VALUE,       /* the variable equals base + offset */
    HL_LOCATION_ENTRY_VALUE, /* the same, with the base as it was at the function's entry */
    HL_LOCATION_MEMORY,      /* the variable lies at base + offset */
    HL_LOCATION_COMPUTED,    /* `operations` give the variable, or where it lies */
};

struct hl_location {
    uint64_t start, end; /* of the code; equal for a variable that lives between two instructions */
    enum hl_location_kind kind;
    uint8_t base;
    bool is_home;     /* it lies there for all of its scope */
    bool is_in_frame; /* it is given from the frame base */
    uint64_t offset;
    uint64_t piece_offset, piece_size; /* the part of the variable; size 0 for all of it */
    const Dwarf_Op *operations;
    size_t operation_count;
    Dwarf_Die variable, function;
};

struct hl_locations HL_ARRAY_OF(struct hl_location);

/* Computed ones take more than a register and a constant. False when memory runs out. */
bool hl_locations_read(struct hl_locations *locations, Dwarf_Die *function, bool with_computed);

/* For a computed location's operation that gives a register as it was at the function's entry. */
bool hl_location_entry_register(const struct hl_location *computed, const Dwarf_Op *operation,
                                unsigned *number);
