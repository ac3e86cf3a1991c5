/* Integer instructions with a constant: addresses, additions, logic, moves and bit fields. */
#pragma once

#include "code/instruction.h"

void hl_a64_read_immediate(uint32_t word, struct hl_instruction *instruction);

/* The constant of a logical instruction; 0 if the encoding is reserved. */
uint64_t hl_a64_bit_pattern(uint32_t word);

/* That of movz, movn or movk, in its place. */
uint64_t hl_a64_wide_constant(uint32_t word);
