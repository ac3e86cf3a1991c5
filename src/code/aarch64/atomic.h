/* Exclusive, ordered and atomic accesses. */
#pragma once

#include "code/instruction.h"

/* Also load-acquire, store-release and compare-and-swap, which share their encoding. */
void hl_a64_read_exclusive(uint32_t word, struct hl_instruction *instruction);

/* The other updates of the Large System Extensions (LSE), and ldapr. */
void hl_a64_read_atomic(uint32_t word, struct hl_instruction *instruction);
