#include "record/timer/traces.h"

#define FLAGS HL_REGISTER_BIT(HL_REGISTER_FLAGS)

static bool is_known(const struct hl_operand *operand, hl_register_set changed)
{
    return operand->kind == HL_OPERAND_CONSTANT ||
           (operand->kind == HL_OPERAND_REGISTER && !(changed & HL_REGISTER_BIT(operand->number)));
}

static void add(struct hl_traces *traces, struct hl_trace trace)
{
    if (traces->count < HL_MOST_TRACES)
        traces->items[traces->count++] = trace;
}

/* HL_UNCONDITIONAL if going on to `next` shows nothing. */
static unsigned condition_shown(const struct hl_instruction *branch, uint64_t next)
{
    unsigned condition = branch->outline.condition;
    return condition < HL_UNCONDITIONAL && branch->outline.target != hl_instruction_end(branch)
               ? condition ^ (next != branch->outline.target)
               : HL_UNCONDITIONAL;
}

static void add_branch(struct hl_traces *traces, const struct hl_instruction *branch, uint64_t next)
{
    unsigned condition = condition_shown(branch, next);
    if (branch->read & FLAGS && condition < HL_UNCONDITIONAL)
        traces->conditions |= (uint16_t)(1U << condition);
}

/* Without the flags, the test is made again, if its registers still hold what it saw. */
static void add_test(struct hl_traces *traces, const struct hl_rewind *rewind, size_t branch,
                     uint64_t next, hl_register_set changed)
{
    const struct hl_instruction *test = &rewind->block[branch];
    uint8_t condition = (uint8_t)condition_shown(test, next);
    bool uses_flags = test->read & FLAGS;
    for (; uses_flags && test > rewind->block && !(test->written & FLAGS); test--)
        changed |= test->written;
    if (condition == HL_UNCONDITIONAL || (uses_flags && !(test->written & FLAGS)))
        return;
    bool is_arithmetic = test->operation == HL_CODE_ADD || test->operation == HL_CODE_SUBTRACT ||
                         test->operation == HL_CODE_AND;
    const struct hl_operand zero = {HL_OPERAND_CONSTANT};
    if (test->operation == HL_CODE_COMPARE && is_known(&test->left, changed) &&
        is_known(&test->right, changed) && test->left.kind == HL_OPERAND_REGISTER)
        add(traces, (struct hl_trace){HL_TRACE_BRANCHED, test->left, test->right, 0, condition});
    else if (is_arithmetic && condition / 2 == HL_IF_EQUAL / 2 && is_known(&test->result, changed))
        add(traces, (struct hl_trace){HL_TRACE_BRANCHED, test->result, zero, 0, condition});
}

static void add_flags(struct hl_traces *traces, const struct hl_instruction *instruction,
                      hl_register_set changed)
{
    enum hl_code_operation operation = instruction->operation;
    bool gives_zero_flag =
        operation >= HL_CODE_ADD && operation <= HL_CODE_XOR && operation != HL_CODE_MULTIPLY;
    if (operation == HL_CODE_COMPARE && is_known(&instruction->left, changed) &&
        is_known(&instruction->right, changed))
        add(traces, (struct hl_trace){HL_TRACE_COMPARED, instruction->left, instruction->right});
    else if (gives_zero_flag && is_known(&instruction->result, changed))
        add(traces, (struct hl_trace){HL_TRACE_ZERO_FLAG, instruction->result});
}

static void add_result(struct hl_traces *traces, const struct hl_instruction *instruction,
                       hl_register_set changed)
{
    struct hl_operand result = instruction->result;
    const struct hl_operand *left = &instruction->left;
    struct hl_operand source = {HL_OPERAND_REGISTER, instruction->copy.from, result.bits};
    if (!is_known(&result, changed) || result.bits < 32 || instruction->operation >= HL_CODE_SELECT)
        return;
    bool is_move = instruction->operation == HL_CODE_MOVE;
    if (instruction->copy.to == result.number &&
        is_known(&source, changed | instruction->written)) {
        add(traces,
            (struct hl_trace){HL_TRACE_EQUAL, result, source, (uint64_t)instruction->copy.offset});
    } else if (is_move && left->kind == HL_OPERAND_CONSTANT) {
        add(traces, (struct hl_trace){HL_TRACE_EQUAL, result, *left});
    } else if (is_move && left->kind == HL_OPERAND_MEMORY && left->bits < 64) {
        result.bits = left->bits;
        add(traces, (struct hl_trace){HL_TRACE_FITS, result});
    }
}

struct hl_traces hl_traces_of(const struct hl_rewind *rewind)
{
    struct hl_traces traces = {0};
    hl_register_set changed = 0; /* by later instructions */
    uint64_t next = rewind->sampled_address;
    bool has_flags = hl_samples_flags(rewind->architecture->sampled);
    for (size_t i = rewind->count; i-- > 0;) {
        const struct hl_instruction *instruction = &rewind->block[i];
        if (!has_flags && instruction->outline.flow == HL_FLOW_BRANCH)
            add_test(&traces, rewind, i, next, changed);
        if (has_flags && !(changed & FLAGS) && instruction->outline.flow == HL_FLOW_BRANCH)
            add_branch(&traces, instruction, next);
        if (has_flags && !(changed & FLAGS) && instruction->written & FLAGS)
            add_flags(&traces, instruction, changed);
        add_result(&traces, instruction, changed);
        changed |= instruction->written;
        next = instruction->address;
    }
    return traces;
}

static uint64_t value_of(const struct hl_operand *operand,
                         const struct hl_timer_registers *registers)
{
    return operand->kind == HL_OPERAND_REGISTER ? registers->values[operand->number]
                                                : operand->constant;
}

/* The conditions that compilers do not use after a comparison may hold. */
static bool may_hold(enum hl_condition condition, uint64_t left, uint64_t right, unsigned bits)
{
    bool is_opposite = condition % 2;
    bool less = (int64_t)hl_extend(left, bits, true) < (int64_t)hl_extend(right, bits, true);
    switch (condition - is_opposite) {
    case HL_IF_EQUAL:
        return (left == right) != is_opposite;
    case HL_IF_BELOW:
        return (left < right) != is_opposite;
    case HL_IF_NOT_ABOVE:
        return (left <= right) != is_opposite;
    case HL_IF_LESS:
        return less != is_opposite;
    case HL_IF_NOT_GREATER:
        return (less || left == right) != is_opposite;
    default:
        return true;
    }
}

static bool matches(const struct hl_trace *trace, const struct hl_sampled_registers *sampled,
                    const struct hl_timer_registers *registers)
{
    uint64_t mask = trace->left.bits < 64 ? (UINT64_C(1) << trace->left.bits) - 1 : UINT64_MAX;
    uint64_t whole = value_of(&trace->left, registers);
    uint64_t left = whole & mask;
    uint64_t right = (value_of(&trace->right, registers) + trace->offset) & mask;
    if (trace->kind == HL_TRACE_FITS)
        return left == whole;
    if (trace->kind == HL_TRACE_EQUAL)
        return whole == right;
    if (trace->kind == HL_TRACE_BRANCHED)
        return may_hold(trace->condition, left, right, trace->left.bits);
    uint64_t flags = registers->values[HL_REGISTER_FLAGS];
    return sampled->condition_holds(HL_IF_EQUAL, flags) == (left == right) &&
           (trace->kind == HL_TRACE_ZERO_FLAG ||
            sampled->condition_holds(HL_IF_BELOW, flags) == (left < right));
}

bool hl_traces_match(const struct hl_traces *traces, const struct hl_sampled_registers *sampled,
                     const struct hl_timer_registers *registers)
{
    for (unsigned left = traces->conditions; left; left &= left - 1) {
        if (!sampled->condition_holds((enum hl_condition)__builtin_ctz(left),
                                      registers->values[HL_REGISTER_FLAGS]))
            return false;
    }
    for (size_t i = 0; i < traces->count; i++) {
        if (!matches(&traces->items[i], sampled, registers))
            return false;
    }
    return true;
}
