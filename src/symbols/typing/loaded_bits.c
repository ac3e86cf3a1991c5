#include "symbols/typing/loaded_bits.h"

#include "base/compiler.h"

/* Over all paths together. What is still held then counts as used. */
enum { MOST_STEPS = 96 };

#define FLAGS HL_REGISTER_BIT(HL_REGISTER_FLAGS)

/* What a value has of the loaded bits. The masks count as the load does, whatever the shift. */
struct carried {
    uint64_t bits;
    uint64_t intact; /* those of them that no arithmetic has changed */
    int shift;       /* to the left, since the load */
};

struct path {
    struct carried registers[HL_NO_REGISTER];
    hl_register_set holders;
};

struct trace {
    const struct hl_values *values;
    uint32_t load;
    unsigned steps;
    struct hl_loaded_bits result;
};

static uint64_t shifted(uint64_t bits, int left)
{
    return abs(left) >= 64 ? 0 : left >= 0 ? bits << left : bits >> -left;
}

static struct carried masked(struct carried value, uint64_t mask)
{
    mask = shifted(mask, -value.shift);
    return (struct carried){value.bits & mask, value.intact & mask, value.shift};
}

static struct carried altered(struct carried value, uint64_t mask)
{
    value.intact &= ~shifted(mask, -value.shift);
    return value;
}

static uint64_t lowest_and_above(uint64_t number)
{
    return number | -number;
}

static void use_registers(struct trace *trace, const struct path *path, hl_register_set read)
{
    for (read &= path->holders; read; read &= read - 1)
        trace->result.used |= path->registers[__builtin_ctzll(read)].bits;
}

static void hold(struct path *path, unsigned number, struct carried value)
{
    path->registers[number] = value;
    path->holders = (path->holders & ~HL_REGISTER_BIT(number)) | (uint64_t) !!value.bits << number;
}

static struct carried held_in(const struct path *path, unsigned number)
{
    return path->holders & HL_REGISTER_BIT(number) ? path->registers[number] : (struct carried){0};
}

static struct carried read_operand(const struct trace *trace, const struct path *path,
                                   uint32_t index, const struct hl_operand *operand)
{
    uint64_t all = hl_bits_of_bytes(operand->bits / 8U);
    if (operand->kind == HL_OPERAND_MEMORY && index == trace->load)
        return (struct carried){all, all};
    return operand->kind == HL_OPERAND_REGISTER ? masked(held_in(path, operand->number), all)
                                                : (struct carried){0};
}

static bool find_constant(const struct hl_values *values, const struct hl_operand *operand,
                          struct hl_term term, uint64_t *number)
{
    *number = operand->constant;
    if (operand->kind != HL_OPERAND_REGISTER)
        return operand->kind == HL_OPERAND_CONSTANT;
    /* A copy of 32 bits is a sum with nothing. */
    for (term = hl_term_resolve(values, term); hl_term_kind(values, term) == HL_VALUE_SUM;) {
        const struct hl_value *sum = &values->list.items[term.value];
        if (sum->right.value != HL_NO_VALUE)
            return false;
        term = hl_term_resolve(values, hl_term_plus(sum->left, term.offset));
    }
    *number = term.offset;
    return hl_term_kind(values, term) == HL_VALUE_ZERO ||
           hl_term_kind(values, term) == HL_VALUE_IMAGE;
}

static struct carried with_constant(enum hl_code_operation operation, struct carried value,
                                    uint64_t number)
{
    switch (operation) {
    case HL_CODE_AND:
        return masked(value, number);
    case HL_CODE_OR:
        return masked(value, ~number);
    case HL_CODE_XOR:
        return altered(value, number);
    case HL_CODE_ADD:
    case HL_CODE_SUBTRACT:
        return altered(value, lowest_and_above(number));
    case HL_CODE_SHIFT_LEFT:
        value.shift += (int)(number % 64);
        return value;
    case HL_CODE_SHIFT_RIGHT:
    case HL_CODE_SHIFT_RIGHT_SIGNED:
        value.shift -= (int)(number % 64);
        return value;
    default:
        return altered(value, UINT64_MAX);
    }
}

/* A field at the top of its unit is compared in place, with a bound that the rest cannot reach. */
static uint64_t compared_bits(const struct hl_flow_graph *graph, uint32_t index)
{
    const struct hl_instruction *compare = &graph->instructions[index];
    if (compare->right.kind != HL_OPERAND_CONSTANT || index + 1 == graph->instruction_count ||
        compare->outline.flow != HL_FLOW_NEXT)
        return UINT64_MAX;
    uint64_t bound = compare->right.constant;
    switch (compare[1].outline.condition & ~1) {
    case HL_IF_NOT_ABOVE:
    case HL_IF_NOT_GREATER:
        bound++;
        break;
    case HL_IF_NEGATIVE:
        if (bound != 0)
            return UINT64_MAX;
        break;
    case HL_IF_BELOW:
    case HL_IF_LESS:
        break;
    default:
        return UINT64_MAX;
    }
    return lowest_and_above(bound | UINT64_C(1) << (compare->left.bits - 1) % 64);
}

/* Parts that have moved apart cannot be followed together. */
static struct carried joined(struct trace *trace, struct carried one, struct carried other)
{
    if (one.bits == 0)
        return other;
    if (one.shift == other.shift)
        return (struct carried){one.bits | other.bits, one.intact | other.intact, one.shift};
    trace->result.used |= other.bits;
    return one;
}

static bool is_followed(const struct hl_instruction *instruction)
{
    if (instruction->operation == HL_CODE_COMPOUND)
        return instruction->left.kind == HL_OPERAND_CONSTANT &&
               instruction->compound.third.kind == HL_OPERAND_CONSTANT;
    if (instruction->operation == HL_CODE_ADDRESS_OF)
        return instruction->access.memory.index == HL_NO_REGISTER;
    return instruction->operation >= HL_CODE_MOVE && instruction->operation != HL_CODE_EXCHANGE &&
           instruction->operation != HL_CODE_SELECT && instruction->paired.kind == HL_OPERAND_OTHER;
}

static struct carried compute(struct trace *trace, const struct path *path, uint32_t index)
{
    const struct hl_flow_graph *graph = &trace->values->subject->graph;
    const struct hl_instruction *code = &graph->instructions[index];
    const struct hl_operand_values *operands = &trace->values->operands[index];
    struct carried left = read_operand(trace, path, index, &code->left);
    struct carried right = read_operand(trace, path, index, &code->right);
    uint64_t number;
    if (hl_instruction_clears(code))
        return (struct carried){0};
    if (code->operation == HL_CODE_ADDRESS_OF)
        return with_constant(HL_CODE_ADD, held_in(path, code->access.memory.base),
                             (uint64_t)code->access.memory.displacement);
    if (code->operation < HL_CODE_ADDRESS_OF)
        return left;
    if (code->operation == HL_CODE_COMPARE)
        return joined(trace, masked(left, compared_bits(graph, index)), right);
    if (code->operation == HL_CODE_COMPOUND)
        return with_constant(
            code->compound.outer,
            with_constant(code->compound.inner, right, code->compound.third.constant),
            code->left.constant);
    if (find_constant(trace->values, &code->right, operands->right, &number))
        return with_constant(code->operation, left, number);
    if (code->operation == HL_CODE_AND &&
        find_constant(trace->values, &code->left, operands->left, &number))
        return masked(right, number);
    /* A shift by a register may bring any bit to any place. */
    if (code->operation >= HL_CODE_SHIFT_LEFT || code->operation == HL_CODE_MULTIPLY)
        trace->result.used |= left.bits | right.bits;
    return altered(joined(trace, left, right), code->operation == HL_CODE_OR ? 0 : UINT64_MAX);
}

/* Of a store near the load, in bits from the load's start. */
static bool find_origin(const struct trace *trace, uint32_t store, int *origin)
{
    const struct hl_instruction *instructions = trace->values->subject->graph.instructions;
    uint64_t distance = hl_fingerprint_of_sum(trace->values, store) +
                        (uint64_t)instructions[store].access.memory.displacement -
                        hl_fingerprint_of_sum(trace->values, trace->load) -
                        (uint64_t)instructions[trace->load].access.memory.displacement;
    if (distance + sizeof(uint64_t) >= 2 * sizeof(uint64_t))
        return false;
    *origin = 8 * (int)(int64_t)distance;
    return true;
}

static void store(struct trace *trace, uint32_t index, struct carried value)
{
    struct hl_loaded_bits *result = &trace->result;
    int origin;
    if (value.bits != 0 && result->store_count < HL_MOST_WRITE_BACKS &&
        find_origin(trace, index, &origin) && value.shift == -origin)
        result->stores[result->store_count++] =
            (struct hl_write_back){index, origin, shifted(value.intact, value.shift)};
    else
        result->used |= value.bits;
}

static hl_register_set register_of(const struct hl_operand *operand)
{
    return operand->kind == HL_OPERAND_REGISTER ? HL_REGISTER_BIT(operand->number) : 0;
}

/* It uses all that it reads, and may have put a field into a register that it updates. */
static void run_unknown(struct trace *trace, struct path *path, uint32_t index)
{
    const struct hl_instruction *code = &trace->values->subject->graph.instructions[index];
    use_registers(trace, path, code->read);
    trace->result.used |= index == trace->load ? hl_bits_of_bytes(code->access.size) : 0;
    path->holders &= code->read | ~code->written;
    for (hl_register_set left = code->written & path->holders; left; left &= left - 1)
        path->registers[__builtin_ctzll(left)].intact = 0;
}

static void run(struct trace *trace, struct path *path, uint32_t index)
{
    const struct hl_instruction *code = &trace->values->subject->graph.instructions[index];
    const struct hl_memory_operand *memory = &code->access.memory;
    hl_register_set operands = register_of(&code->left) | register_of(&code->right);
    if (code->operation == HL_CODE_ADDRESS_OF)
        operands = HL_REGISTER_BIT(memory->base);
    if (code->operation == HL_CODE_NOTHING)
        return;
    if (!is_followed(code) || code->read & ~operands & path->holders) {
        run_unknown(trace, path, index);
        return;
    }
    if (code->access.op)
        use_registers(trace, path, HL_REGISTER_BIT(memory->base) | HL_REGISTER_BIT(memory->index));

    const struct hl_operand *result = &code->result;
    uint64_t all = hl_bits_of_bytes((result->bits ? result->bits : code->left.bits) / 8U);
    struct carried value = masked(compute(trace, path, index), all);
    if (result->kind == HL_OPERAND_MEMORY)
        store(trace, index, value);
    else if (code->outline.flow != HL_FLOW_NEXT ||
             (result->kind == HL_OPERAND_OTHER && code->written & ~FLAGS))
        trace->result.used |= value.bits;

    struct carried rest = {0};
    if (result->kind == HL_OPERAND_REGISTER && result->bits < 32)
        rest = masked(held_in(path, result->number), ~all);
    path->holders &= ~code->written;
    if (result->kind == HL_OPERAND_REGISTER)
        hold(path, result->number, joined(trace, value, rest));
    if (code->written & FLAGS && result->kind != HL_OPERAND_MEMORY)
        hold(path, HL_REGISTER_FLAGS, value);
}

/* A callee is taken to use all registers of arguments, and the caller that of the result. */
static void leave(struct trace *trace, struct path *path, const struct hl_instruction *code)
{
    const struct hl_architecture *architecture = trace->values->subject->code->architecture;
    hl_register_set passed = HL_REGISTER_BIT(architecture->result);
    if (code->outline.flow != HL_FLOW_RETURN) {
        passed = 0;
        for (unsigned i = 0; i < architecture->argument_count; i++)
            passed |= HL_REGISTER_BIT(architecture->arguments[i]);
    }
    use_registers(trace, path, passed);
    path->holders &= code->outline.flow == HL_FLOW_CALL ? architecture->preserved : 0;
}

static void follow(struct trace *trace, struct path path, uint32_t index)
{
    const struct hl_typing_subject *subject = trace->values->subject;
    const struct hl_basic_block *block = &subject->graph.blocks[subject->order.block_of[index]];
    for (; index < block->first + block->count; index++) {
        const struct hl_instruction *code = &subject->graph.instructions[index];
        if (trace->steps > 0 && (path.holders == 0 || trace->steps >= MOST_STEPS)) {
            use_registers(trace, &path, path.holders);
            return;
        }
        trace->steps++;
        run(trace, &path, index);
        enum hl_flow flow = code->outline.flow;
        if (flow == HL_FLOW_CALL || flow == HL_FLOW_RETURN ||
            (flow == HL_FLOW_JUMP && block->successor_count == 0))
            leave(trace, &path, code);
    }
    if (block->successor_count == 0)
        use_registers(trace, &path, path.holders);
    for (uint32_t i = 0; i < block->successor_count; i++)
        follow(trace, path, subject->graph.blocks[block->successors[i]].first);
}

struct hl_loaded_bits hl_follow_loaded_bits(const struct hl_values *values, uint32_t load)
{
    struct trace trace = {values, load};
    follow(&trace, (struct path){0}, load);
    return trace.result;
}
