/*
 * How instructions are written. In a template, `%` starts a register or another operand.
 *
 * A register has two letters. Its width: `w`, `x`, `r` as bit 31 says, `R` likewise where 31 is the
 * stack pointer, `u` by the size of the access, `f` for floating point, `L` that of a load or
 * store. Its field: `d`, `n`, `m` or `a`. format.c lists the other operands.
 */
#pragma once

#include <stdint.h>

/* NULL for an instruction that has none. */
const char *hl_a64_template(uint32_t word);
