/* Tells the code of malloc and its kin. What it touches in the heap is not the program's data. */
#pragma once

#include "symbols/symbols.h"

bool hl_is_allocator_code(struct hl_object *object, uint64_t address);
