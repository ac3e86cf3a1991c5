/* All that differs between architectures, in one table for each. */
#pragma once

#include "code/instruction.h"

enum {
    HL_MOST_REGISTER_ARGUMENTS = 8,
    HL_LONGEST_INSTRUCTION = 15,
    HL_INSTRUCTION_TEXT_SIZE = 128
};

/* The code that a signal's handler returns to. */
struct hl_signal_return {
    uint8_t code[8];
    uint16_t saved_registers; /* above the stack pointer, a word each, in perf's order */
};

/* How a sample holds the registers, and what they say of the instruction that ran last. */
struct hl_sampled_registers {
    uint64_t mask;             /* for sample_regs_user */
    hl_register_set registers; /* may lack the flags */
    uint8_t perf_numbers[HL_NO_REGISTER];
    uint8_t link_register;       /* holds the return address; HL_NO_REGISTER where calls push it */
    bool signs_return_addresses; /* in the bits that addresses do not use */
    uint64_t address_tag;        /* the bits of an address that accesses ignore */
    bool stops_after_access;     /* at a watchpoint, and on every core at a timer's interrupt */
    const struct hl_signal_return *signal_return; /* NULL where that code has CFI */

    /* Only where the flags are sampled. */
    bool (*condition_holds)(enum hl_condition condition, uint64_t flags);
    uint8_t repeat_count;   /* the register that counts a repeated string instruction down */
    uint8_t direction_flag; /* the bit that makes string instructions go down */
    uint8_t resume_flag;    /* the bit that says that the sampled instruction had begun */
};

struct hl_architecture {
    unsigned machine; /* ELF's e_machine */

    /* The C calling convention. */
    uint8_t stack_pointer, frame_pointer, result;
    uint8_t second_result;  /* of a pair of words */
    uint8_t pushed_by_call; /* bytes */
    uint8_t result_address; /* the argument that says where to put a large result */
    uint8_t arguments[HL_MOST_REGISTER_ARGUMENTS];
    uint8_t argument_count;
    hl_register_set preserved; /* by calls; with the stack pointer */
    /* Between the thread pointer and a program's thread-local block; 0 where that lies below it. */
    uint8_t thread_header_size;

    bool builds_constants; /* addresses and large numbers take several instructions */

    /* The offset of the first bytes that read as a direct call of `callee`, or else `size`. */
    size_t (*find_call)(const uint8_t *bytes, size_t size, uint64_t address, uint64_t callee);

    const char *decoder_library; /* that a build needs for the functions below, if any */
    /* NULL where this build has no decoder. False for bytes that are no instruction. */
    bool (*outline)(const uint8_t *bytes, size_t size, uint64_t address,
                    struct hl_outline *outline);
    bool (*decode)(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_instruction *instruction);
    /* As an assembler would take it. */
    bool (*format)(const uint8_t *bytes, size_t size, uint64_t address,
                   char text[HL_INSTRUCTION_TEXT_SIZE]);

    const struct hl_sampled_registers *sampled; /* NULL where the timer does not work */
};

/* The registers that may differ at the next instruction, which for a call is after its return. */
static inline hl_register_set hl_instruction_clobbers(const struct hl_architecture *architecture,
                                                      const struct hl_instruction *instruction)
{
    return instruction->outline.flow == HL_FLOW_CALL
               ? (HL_REGISTER_BIT(HL_NO_REGISTER) - 1) & ~architecture->preserved
               : instruction->written;
}
