/*
 * An instruction of any architecture: where control goes, which memory it touches, and what it does
 * to the general registers. Those have DWARF's numbers.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sample/data_source.h"

enum {
    HL_GENERAL_REGISTERS = 32,
    HL_REGISTER_IP = HL_GENERAL_REGISTERS,
    HL_REGISTER_FLAGS,
    HL_NO_REGISTER, /* never in a set */
};

typedef uint64_t hl_register_set;

#define HL_REGISTER_BIT(number) (UINT64_C(1) << (number))
#define HL_ALL_GENERAL_REGISTERS (HL_REGISTER_BIT(HL_GENERAL_REGISTERS) - 1)

enum hl_flow {
    HL_FLOW_NEXT,
    HL_FLOW_BRANCH, /* a conditional jump */
    HL_FLOW_JUMP,
    HL_FLOW_CALL,
    HL_FLOW_RETURN,
    HL_FLOW_TRAP,
    HL_FLOW_INDIRECT_JUMP,
};

/* Up to HL_UNCONDITIONAL, `condition ^ 1` is the opposite. Below and above compare without a sign.
 */
enum hl_condition {
    HL_IF_OVERFLOW,
    HL_IF_NO_OVERFLOW,
    HL_IF_BELOW,
    HL_IF_NOT_BELOW,
    HL_IF_EQUAL,
    HL_IF_NOT_EQUAL,
    HL_IF_NOT_ABOVE,
    HL_IF_ABOVE,
    HL_IF_NEGATIVE,
    HL_IF_NOT_NEGATIVE,
    HL_IF_PARITY,
    HL_IF_NO_PARITY,
    HL_IF_LESS,
    HL_IF_NOT_LESS,
    HL_IF_NOT_GREATER,
    HL_IF_GREATER,
    HL_UNCONDITIONAL,
    HL_UNKNOWN_CONDITION,
};

/* What is cheap to decode, and enough to walk through a function. */
struct hl_outline {
    uint8_t length;
    uint8_t condition; /* enum hl_condition */
    enum hl_flow flow;
    uint64_t target; /* of a direct jump, branch or call; else 0 */
    uint64_t table;  /* a fixed address that it takes or indexes, as of a jump table; or 0 */
};

/* base + index * scale + displacement, with the registers as they are before the instruction. */
struct hl_memory_operand {
    int64_t displacement; /* with base HL_REGISTER_IP, the address in the file that is meant */
    uint32_t scale;
    uint8_t base, index; /* either may be HL_NO_REGISTER */
    enum { HL_INDEX_WHOLE, HL_INDEX_UNSIGNED_32, HL_INDEX_SIGNED_32 } extension;
    bool is_thread_local; /* relative to the thread's base */
    bool narrow;          /* the address is cut to 32 bits */
    bool incalculable;    /* from the general registers: a vector gather, or per-CPU data */
    /* If not 0, all that is incalculable: add this many eighths of a scalable vector's bytes. */
    int16_t vector_eighths;
};

struct hl_memory_access {
    uint8_t op;       /* enum hl_source_op; 0 for none */
    uint8_t size;     /* 0 when it is not known */
    bool is_implicit; /* not spelled out: the stack of a push or call, a string's pointers */
    struct hl_memory_operand memory;
};

enum hl_code_operation {
    HL_CODE_OTHER,
    HL_CODE_NOTHING,
    HL_CODE_MOVE, /* of `left`, zero-extended: copies, constants, loads, stores, pushes and pops */
    HL_CODE_MOVE_SIGNED,
    HL_CODE_ADDRESS_OF, /* `access.memory`, which is not touched */
    HL_CODE_ADD,
    HL_CODE_SUBTRACT,
    HL_CODE_MULTIPLY,
    HL_CODE_AND,
    HL_CODE_OR,
    HL_CODE_XOR,
    HL_CODE_SHIFT_LEFT,
    HL_CODE_SHIFT_RIGHT,
    HL_CODE_SHIFT_RIGHT_SIGNED,
    /* The result of these is no function of `left` and `right` alone. */
    HL_CODE_SELECT,   /* one of the two */
    HL_CODE_EXCHANGE, /* the two swap; `result` is `left` */
    HL_CODE_COMPARE,  /* has no result */
    HL_CODE_COMPOUND, /* two operations in one: see `compound` */
};

/* How long an instruction takes, apart from any access. */
enum hl_instruction_cost {
    HL_COST_MAY_BE_SLOW,
    HL_COST_ONE_CYCLE,
    HL_COST_LOOP_CONTROL, /* one cycle, for stepping a counter, comparing it or jumping */
};

struct hl_operand {
    /* A register is a general one. Memory is that of the instruction's `access`. */
    enum { HL_OPERAND_OTHER, HL_OPERAND_REGISTER, HL_OPERAND_CONSTANT, HL_OPERAND_MEMORY } kind;
    uint8_t number;
    uint16_t bits; /* writing 32 bits of a register clears the rest; writing fewer keeps it */
    uint64_t constant;
};

struct hl_instruction {
    uint64_t address;
    struct hl_outline outline;
    hl_register_set read, written; /* by itself: for a call, see hl_instruction_clobbers */

    /* result = left OPERATION right. An indirect jump or call has its target in `left`. */
    enum hl_code_operation operation;
    struct hl_operand result, left, right;
    /* Of a move of two registers: the one in the upper half of the access. */
    struct hl_operand paired;
    /* result = left OUTER (right INNER third), as in a multiply-add or with a shifted operand. */
    struct {
        uint8_t outer, inner; /* enum hl_code_operation, from HL_CODE_ADD to the shifts */
        bool is_signed;       /* how `right` and `third` are extended */
        struct hl_operand third;
    } compound;

    /*
     * Afterwards `to` holds what `from` held, plus `offset`: the one effect that can be undone. It
     * repeats such an operation, or else gives the step of a push, a pop or a write-back.
     */
    struct {
        uint8_t from, to; /* HL_NO_REGISTER without one */
        int64_t offset;
    } copy;

    struct hl_memory_access access;
    struct hl_memory_access second_access; /* of a string instruction */
    bool locked, is_string, repeated;
    bool is_fence; /* it only waits for earlier stores, though it may have an access for that */
    bool reads_thread_pointer; /* into `result` */
    enum hl_instruction_cost cost;
};

/* Where a decoder starts: an instruction without operands or effects. */
struct hl_instruction hl_instruction_blank(uint64_t address);

/*
 * Writes the result as base + index * scale + displacement, where it can be: for copies of a
 * register, constants, addresses, additions, and subtractions, shifts and products by a constant.
 */
bool hl_instruction_sum(const struct hl_instruction *instruction, struct hl_memory_operand *sum);

/* Turns a compound operation into a plain one or an address, where it is one. */
void hl_instruction_simplify(struct hl_instruction *instruction);

/* Sets `copy` if the operation gives a whole register plus a constant. For decoders. */
void hl_instruction_find_copy(struct hl_instruction *instruction);

/* Among instructions in address order, the one that starts at an address, or NULL. */
const struct hl_instruction *hl_instruction_find(const struct hl_instruction *all, size_t count,
                                                 uint64_t address);

/* The lowest `bits` of a value, from 1 to 64, extended to all. */
static inline uint64_t hl_extend(uint64_t value, unsigned bits, bool is_signed)
{
    uint64_t sign = UINT64_C(1) << (bits - 1), low = value & (sign * 2 - 1);
    return is_signed ? (low ^ sign) - sign : low;
}

static inline uint64_t hl_instruction_end(const struct hl_instruction *instruction)
{
    return instruction->address + instruction->outline.length;
}

static inline bool hl_flow_falls_through(enum hl_flow flow)
{
    return flow == HL_FLOW_NEXT || flow == HL_FLOW_BRANCH || flow == HL_FLOW_CALL;
}

static inline bool hl_same_memory(const struct hl_memory_operand *left,
                                  const struct hl_memory_operand *right)
{
    return left->displacement == right->displacement && left->base == right->base &&
           left->index == right->index && left->scale == right->scale &&
           left->extension == right->extension && left->is_thread_local == right->is_thread_local;
}

static inline bool hl_is_whole_register(const struct hl_operand *operand)
{
    return operand->kind == HL_OPERAND_REGISTER && operand->bits == 64;
}

/* By taking a register from itself. */
static inline bool hl_instruction_clears(const struct hl_instruction *instruction)
{
    return (instruction->operation == HL_CODE_XOR || instruction->operation == HL_CODE_SUBTRACT) &&
           instruction->left.kind == HL_OPERAND_REGISTER &&
           instruction->right.kind == HL_OPERAND_REGISTER &&
           instruction->left.number == instruction->right.number;
}
