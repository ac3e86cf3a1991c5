/* The parts of an instruction word, shared by the decoders of its classes. */
#pragma once

#include "code/instruction.h"

/* x0 to x30 have their own numbers. */
enum { HL_AARCH64_FRAME = 29, HL_AARCH64_LINK = 30, HL_AARCH64_SP = 31 };

static inline unsigned hl_a64_field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static inline int64_t hl_a64_signed_field(uint32_t word, unsigned low, unsigned width)
{
    int64_t sign = INT64_C(1) << (width - 1);
    return (hl_a64_field(word, low, width) ^ sign) - sign;
}

static inline struct hl_operand hl_a64_constant(uint64_t value)
{
    return (struct hl_operand){.kind = HL_OPERAND_CONSTANT, .bits = 64, .constant = value};
}

/* Number 31 is the stack pointer in some fields, and zero in the others. */
static inline struct hl_operand hl_a64_register_or_stack(uint32_t word, unsigned low, unsigned bits)
{
    return (struct hl_operand){HL_OPERAND_REGISTER, (uint8_t)hl_a64_field(word, low, 5),
                               (uint16_t)bits};
}

static inline struct hl_operand hl_a64_register_or_zero(uint32_t word, unsigned low, unsigned bits)
{
    return hl_a64_field(word, low, 5) == HL_AARCH64_SP ? hl_a64_constant(0)
                                                       : hl_a64_register_or_stack(word, low, bits);
}

static inline hl_register_set hl_a64_set_of(struct hl_operand operand)
{
    return operand.kind == HL_OPERAND_REGISTER ? HL_REGISTER_BIT(operand.number) : 0;
}
