/* Integer instructions on registers. */
#pragma once

#include "code/instruction.h"

void hl_a64_read_arithmetic(uint32_t word, struct hl_instruction *instruction);
