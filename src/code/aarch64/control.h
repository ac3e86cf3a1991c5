/* Branches, exceptions and system instructions. */
#pragma once

#include "code/instruction.h"

void hl_a64_read_control(uint32_t word, struct hl_instruction *instruction);
