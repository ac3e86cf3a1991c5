/* The shape of an array type, by the rules of its language. */
#pragma once

#include "symbols/dwarf/entry.h"

enum { HL_MOST_DIMENSIONS = 16 };

struct hl_dimensions {
    size_t count;
    uint64_t lengths[HL_MOST_DIMENSIONS]; /* the outermost in memory first; 0 when not known */
};

/* False when there are too many. */
bool hl_array_dimensions(Dwarf_Die *array, struct hl_dimensions *dimensions);

/*
 * A variable of an allocatable Fortran array holds a descriptor: the address of the elements, and
 * then their bounds. 0 for an array whose data is found in any other way.
 */
uint64_t hl_array_descriptor_size(Dwarf_Die *array, uint8_t address_size);
