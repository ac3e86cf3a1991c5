/* What is known of a thread while it is being unwound: some registers, and a copy of its stack. */
#pragma once

#include "code/instruction.h"
#include "sample/sample.h"

struct hl_unwind_registers {
    hl_register_set known;
    uint64_t values[HL_NO_REGISTER];
};

static inline bool hl_unwind_register(const struct hl_unwind_registers *registers, uint64_t number,
                                      uint64_t *value)
{
    if (number >= HL_NO_REGISTER || !(registers->known & HL_REGISTER_BIT(number)))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void hl_unwind_set_register(struct hl_unwind_registers *registers, unsigned number,
                                          uint64_t value)
{
    registers->known |= HL_REGISTER_BIT(number);
    registers->values[number] = value;
}

struct hl_stack_copy {
    uint64_t start; /* the stack pointer at the time of the sample */
    struct hl_bytes bytes;
    bool swapped;
    bool was_overrun; /* something beyond its end was asked for */
};

static inline bool hl_stack_word(struct hl_stack_copy *stack, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - stack->start;
    if (offset >= stack->bytes.size || stack->bytes.size - offset < sizeof(*word)) {
        stack->was_overrun |= address >= stack->start;
        return false;
    }
    *word = hl_load_u64(stack->bytes.data + offset, stack->swapped);
    return true;
}
