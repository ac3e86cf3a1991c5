/* The operations of the formula language, and what each does to numbers. */
#pragma once

#include <math.h>
#include <stdbool.h>

enum hl_operation {
    /* No operands. */
    HL_OP_NUMBER,
    HL_OP_NAME, /* an event; before compiling, also a metric */
    HL_OP_SOURCE_COUNT,
    HL_OP_AGGR_NR,
    HL_OP_HAS_EVENT, /* only before compiling */
    HL_OP_IS_CPU,    /* after compiling, only when the CPU is not known */
    HL_OP_LITERAL,   /* the same */
    HL_OP_ELAPSED,   /* these three only after compiling */
    HL_OP_USER_TIME,
    HL_OP_SYSTEM_TIME,
    /* One. */
    HL_OP_NEGATE,
    /* Two. */
    HL_OP_OR,
    HL_OP_XOR,
    HL_OP_AND,
    HL_OP_LESS,
    HL_OP_GREATER,
    HL_OP_ADD,
    HL_OP_SUBTRACT,
    HL_OP_MULTIPLY,
    HL_OP_DIVIDE,
    HL_OP_REMAINDER,
    HL_OP_RATIO, /* d_ratio: zero when the divisor is */
    HL_OP_MIN,
    HL_OP_MAX,
    /* Three: the condition, the value if it holds, the value if not. */
    HL_OP_CHOOSE,
};

static inline unsigned hl_operand_count(enum hl_operation operation)
{
    if (operation < HL_OP_NEGATE)
        return 0;
    return operation == HL_OP_NEGATE ? 1 : operation == HL_OP_CHOOSE ? 3 : 2;
}

static inline bool hl_operation_reads_event(enum hl_operation operation)
{
    return operation == HL_OP_NAME || operation == HL_OP_SOURCE_COUNT || operation == HL_OP_AGGR_NR;
}

/* Whether this operand settles `&` or `|`, whatever the other is. */
static inline bool hl_operand_settles(enum hl_operation operation, double operand)
{
    return operation == HL_OP_AND ? operand == 0
                                  : operation == HL_OP_OR && operand != 0 && !isnan(operand);
}

/* NaN means "not known". It spreads to every result that depends on it, min and max included. */
static inline double hl_operate(enum hl_operation operation, double first, double second,
                                double third)
{
    if (hl_operand_settles(operation, first) || hl_operand_settles(operation, second))
        return operation == HL_OP_OR;
    if (isnan(first))
        return NAN;
    if (operation == HL_OP_NEGATE)
        return -first;
    if (operation == HL_OP_CHOOSE)
        return first != 0 ? second : third;
    if (isnan(second))
        return NAN;

    switch (operation) {
    case HL_OP_OR:
        return 0;
    case HL_OP_AND:
        return 1;
    case HL_OP_XOR:
        return (first != 0) != (second != 0);
    case HL_OP_LESS:
        return first < second;
    case HL_OP_GREATER:
        return first > second;
    case HL_OP_ADD:
        return first + second;
    case HL_OP_SUBTRACT:
        return first - second;
    case HL_OP_MULTIPLY:
        return first * second;
    case HL_OP_DIVIDE:
        return second != 0 ? first / second : NAN;
    case HL_OP_REMAINDER:
        return fmod(trunc(first), trunc(second));
    case HL_OP_RATIO:
        return second != 0 ? first / second : 0;
    case HL_OP_MIN:
        return first < second ? first : second;
    case HL_OP_MAX:
        return first > second ? first : second;
    default:
        return NAN;
    }
}
