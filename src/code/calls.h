/* Finds the direct calls of a function without decoding the code around them. */
#pragma once

#include "code/code.h"

/*
 * Within 2 MiB of it, by rising address. Returns how many were stored. Bytes inside other
 * instructions may look like a call, so check each.
 */
size_t hl_find_calls(const struct hl_code *code, uint64_t callee, uint64_t *calls, size_t most);
