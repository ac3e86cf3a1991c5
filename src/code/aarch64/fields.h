/* The parts of an instruction word, shared by the decoders of its classes. */
#pragma once

#include "code/instruction.h"

/* x0 to x30 have their own numbers. */
enum { HL_AARCH64_FRAME = 29, HL_AARCH64_LINK = 30, HL_AARCH64_SP = 31 };

enum { HL_A64_LENGTH = 4 };

/* Where the register fields start, by the manual's names. */
enum { HL_A64_RD = 0, HL_A64_RT = 0, HL_A64_RN = 5, HL_A64_RA = 10, HL_A64_RT2 = 10 };
enum { HL_A64_RM = 16, HL_A64_RS = 16 };

#define HL_A64_FLAGS HL_REGISTER_BIT(HL_REGISTER_FLAGS)

static inline unsigned hl_a64_field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static inline bool hl_a64_bit(uint32_t word, unsigned number)
{
    return word >> number & 1;
}

static inline int64_t hl_a64_signed_field(uint32_t word, unsigned low, unsigned width)
{
    int64_t sign = INT64_C(1) << (width - 1);
    return (hl_a64_field(word, low, width) ^ sign) - sign;
}

/* Of the registers of most integer instructions. */
static inline unsigned hl_a64_width(uint32_t word)
{
    return hl_a64_bit(word, 31) ? 64 : 32;
}

/* `count` is from 1 to 64. */
static inline uint64_t hl_a64_ones(unsigned count)
{
    return UINT64_MAX >> (64 - count);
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

/* The register in a field where 31 is zero, and in one where it is the stack pointer. */
static inline hl_register_set hl_a64_named(uint32_t word, unsigned low)
{
    return hl_a64_set_of(hl_a64_register_or_zero(word, low, 64));
}

static inline hl_register_set hl_a64_named_or_stack(uint32_t word, unsigned low)
{
    return HL_REGISTER_BIT(hl_a64_field(word, low, 5));
}
