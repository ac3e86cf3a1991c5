/*
 * The Scalable Vector Extension: its accesses, and its use of the general registers. The size of
 * most accesses depends on a predicate, and is not known.
 */
#pragma once

#include "code/instruction.h"

void hl_a64_read_sve(uint32_t word, struct hl_instruction *instruction);
