/* Loads and stores, apart from those of SVE. */
#pragma once

#include "code/instruction.h"

void hl_a64_read_transfer(uint32_t word, struct hl_instruction *instruction);
