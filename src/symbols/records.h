/* Searches among an object's records. Each search holds the object's lock. */
#pragma once

#include "base/array.h"
#include "symbols/symbols.h"
#include "symbols/types.h"

struct hl_type_list HL_ARRAY_OF(const struct hl_type *);

/* Spaces do not count, and the keyword and leading scopes may be left out of `wanted`. */
bool hl_type_is_called(const char *name, const char *wanted);

/* Adds the records that have this name or typedef. Reads every unit. False when memory runs out. */
bool hl_object_find_records(struct hl_object *object, const char *wanted,
                            struct hl_type_list *found);

/*
 * How many of its first members another record in the unit of some code starts with as well. C
 * programs cast between such records.
 */
size_t hl_object_shared_header(struct hl_object *object, uint64_t code,
                               const struct hl_type *record);
