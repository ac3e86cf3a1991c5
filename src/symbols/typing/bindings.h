/* Ties DWARF's locations to values: which value a variable holds, and where in the frame it lies.
 */
#pragma once

#include "symbols/typing/locations.h"
#include "symbols/typing/values.h"

struct hl_binding {
    struct hl_term term; /* the variable's value; with `is_address`, where it lies */
    bool is_address;
    uint32_t first, last; /* the instructions at which it holds */
    struct hl_location *location;
};

struct hl_binding_list HL_ARRAY_OF(struct hl_binding);

struct hl_bindings {
    struct hl_locations locations;
    struct hl_binding_list of_values; /* each only where it starts to hold */
    struct hl_binding_list in_frame;  /* whose term is an address in the frame */
};

/*
 * From `locations`; builds the values too. The caller does not hold the object's lock. False when
 * memory runs out, or the function is past the limits.
 */
bool hl_bindings_build(struct hl_bindings *bindings, struct hl_values *values);

void hl_bindings_free(struct hl_bindings *bindings);
