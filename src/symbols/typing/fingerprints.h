/*
 * Tells when a DWARF expression and the code compute the same value. Each unknown value stands for
 * a random number. Sums and multiples are worked out on those, and other operations are hashed, so
 * equal computations give equal numbers. Extensions from 32 bits are ignored.
 */
#pragma once

#include "code/instruction.h"

uint64_t hl_fingerprint_unknown(uint32_t value);
uint64_t hl_fingerprint_load(uint32_t memory_version, uint64_t address, uint64_t size);
uint64_t hl_fingerprint_operate(enum hl_code_operation operation, uint64_t left, uint64_t right);
