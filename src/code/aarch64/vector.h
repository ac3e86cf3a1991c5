/* Floating point and Advanced SIMD: their accesses, and their use of the general registers. */
#pragma once

#include "code/instruction.h"

/* ld1 to ld4 and st1 to st4. */
void hl_a64_read_structures(uint32_t word, struct hl_instruction *instruction);

void hl_a64_read_vector_operation(uint32_t word, struct hl_instruction *instruction);
