/* Loads and stores. Of atomics and vector structures, only the registers that may change. */
#pragma once

#include "code/instruction.h"

void hl_a64_read_transfer(uint32_t word, struct hl_instruction *instruction);
