/*
 * Types the memory accesses of an object's code, without their addresses. A function is analysed
 * whole when it is first asked for, under the object's lock. Results live as long as the object.
 */
#pragma once

#include "symbols/symbols.h"
#include "symbols/typing/access_type.h"

/* Every instruction of a function that touches memory, by rising address, cold parts included. */
struct hl_typed_function {
    const struct hl_access_type *accesses;
    size_t count;
    enum hl_typing_outcome otherwise;     /* of any other instruction */
    const struct hl_passed_value *passed; /* those that it receives first */
    size_t passed_count;
    const struct hl_access_type *lent; /* see struct hl_inference */
    size_t lent_count;
};

/* Of the function that holds an address. */
struct hl_typed_function hl_object_typed_function(struct hl_object *object, uint64_t address);

/* What a call of a string function passes as an argument, from 1. NULL without a type. */
const struct hl_access_type *hl_object_lent_type(struct hl_object *object, uint64_t return_address,
                                                 unsigned argument);

/* Of the instruction that starts at an address. Never NULL. */
const struct hl_access_type *hl_object_access_type(struct hl_object *object, uint64_t address);
