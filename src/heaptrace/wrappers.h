/*
 * Tells code that allocates on behalf of its caller. Saying yes too often only stores a longer
 * stack: the report chooses the site among the frames.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool hl_is_in_wrapper(uintptr_t return_address);
