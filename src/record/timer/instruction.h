/* The little that the timer needs to know of an x86-64 instruction. Zydis stays behind it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The general registers have the processor's own numbers. */
enum hl_x86_register {
    HL_X86_AX,
    HL_X86_CX,
    HL_X86_DX,
    HL_X86_BX,
    HL_X86_SP,
    HL_X86_BP,
    HL_X86_SI,
    HL_X86_DI,
    HL_X86_R8,
    HL_X86_IP = 16,
    HL_X86_FLAGS,
    HL_X86_NO_REGISTER,
};

#define HL_X86_BIT(number) (1U << (number))

enum hl_x86_flow {
    HL_X86_GOES_ON,
    HL_X86_JUMPS_IF,
    HL_X86_JUMPS,
    HL_X86_CALLS,
    HL_X86_LEAVES, /* returns or traps */
    HL_X86_JUMPS_ANYWHERE,
};

/* Conditions 0 to 15 are the processor's. */
enum { HL_X86_ALWAYS = 16, HL_X86_UNKNOWN_CONDITION };

/* What is cheap to find out, and enough to walk through a function. */
struct hl_x86_outline {
    uint8_t length;
    uint8_t condition;
    enum hl_x86_flow flow;
    uint64_t target;
    uint64_t table; /* a fixed address that it takes or indexes, as of a jump table; or 0 */
};

struct hl_x86_memory {
    int64_t displacement; /* with base HL_X86_IP, the address in the file that is meant */
    enum hl_x86_register base, index;
    uint8_t scale;
    bool is_thread_local;
    bool narrow;       /* the address is cut to 32 bits */
    bool incalculable; /* from the general registers: a vector gather, or relative to gs */
};

struct hl_x86_access {
    uint8_t op; /* enum hl_source_op; 0 for none */
    uint8_t size;
    struct hl_x86_memory memory;
};

enum hl_x86_operation {
    HL_X86_OTHER,
    HL_X86_NOTHING,
    HL_X86_MOVE,
    HL_X86_MOVE_SIGNED,
    HL_X86_ADDRESS_OF,
    HL_X86_ADD,
    HL_X86_SUBTRACT,
    HL_X86_MULTIPLY,
    HL_X86_AND,
    HL_X86_OR,
    HL_X86_XOR,
    HL_X86_SHIFT_LEFT,
    HL_X86_SHIFT_RIGHT,
    HL_X86_SHIFT_RIGHT_SIGNED,
};

/* How long an instruction takes, apart from any access. */
enum hl_x86_effort {
    HL_X86_MAY_BE_SLOW,
    HL_X86_ONE_CYCLE,
    HL_X86_LOOP_CONTROL, /* one cycle, for stepping a counter or comparing it */
};

struct hl_x86_operand {
    enum { HL_X86_IS_OTHER, HL_X86_IS_REGISTER, HL_X86_IS_CONSTANT, HL_X86_IS_MEMORY } kind;
    enum hl_x86_register number;
    unsigned bits;
    uint64_t constant;
};

struct hl_x86_instruction {
    uint64_t address;
    struct hl_x86_outline outline;
    unsigned written; /* a bit for each register that it may change */

    /* result = left OPERATION right. A move has only `left`. Memory is that of `access`. */
    enum hl_x86_operation operation;
    struct hl_x86_operand result, left, right;

    /* Afterwards `to` holds what `from` held, plus `offset`: the one effect that can be undone. */
    struct {
        enum hl_x86_register from, to;
        int64_t offset;
    } copy;

    struct hl_x86_access access;
    struct hl_x86_access second_access; /* of a string instruction */
    bool locked, is_string, repeated;
    enum hl_x86_effort effort;
};

bool hl_x86_can_decode(void);

/* Both are false for bytes that are no instruction. */
bool hl_x86_outline(const uint8_t *bytes, size_t size, uint64_t address,
                    struct hl_x86_outline *outline);
bool hl_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_x86_instruction *instruction);

static inline bool hl_x86_can_go_on(enum hl_x86_flow flow)
{
    return flow == HL_X86_GOES_ON || flow == HL_X86_JUMPS_IF || flow == HL_X86_CALLS;
}

static inline bool hl_x86_same_memory(const struct hl_x86_memory *left,
                                      const struct hl_x86_memory *right)
{
    return left->displacement == right->displacement && left->base == right->base &&
           left->index == right->index && left->scale == right->scale &&
           left->is_thread_local == right->is_thread_local;
}

static inline bool hl_x86_is_whole_register(const struct hl_x86_operand *operand)
{
    return operand->kind == HL_X86_IS_REGISTER && operand->bits == 64;
}
