#include "code/dry_run.h"

#include "base/map.h"

enum { MEMORY_BITS = 8 };

struct value {
    uint64_t number;
    size_t pointer_load;
    bool varies, wraps, is_from_first;
};

struct machine {
    uint64_t seed, unknowns;
    struct value registers[HL_NO_REGISTER + 1];
    struct cell {
        uint64_t address;
        struct value value;
    } memory[1 << MEMORY_BITS];
};

static uint64_t noise(const struct machine *machine, uint64_t word)
{
    return hl_hash_mix(hl_hash_mix(hl_hash_mix(machine->seed, 1), word), 2);
}

static struct value unknown(struct machine *machine)
{
    return (struct value){noise(machine, ~++machine->unknowns), .varies = true};
}

/* The result is no pointer. */
static struct value computed(uint64_t number, struct value left, struct value right)
{
    return (struct value){number, 0, left.varies || right.varies, left.wraps || right.wraps,
                          left.is_from_first || right.is_from_first};
}

/* Of two values, the one that a loop would be following. */
static struct value livelier(struct value left, struct value right)
{
    if (left.varies != right.varies)
        return left.varies ? left : right;
    return left.pointer_load || !right.pointer_load ? left : right;
}

static struct value sum(struct value left, struct value right)
{
    struct value result = computed(left.number + right.number, left, right);
    result.pointer_load = livelier(left, right).pointer_load;
    return result;
}

static struct value address_of(const struct machine *machine,
                               const struct hl_memory_operand *memory)
{
    struct value base = {0}, index = {0};
    if (memory->base < HL_GENERAL_REGISTERS)
        base = machine->registers[memory->base];
    if (memory->index < HL_GENERAL_REGISTERS)
        index = machine->registers[memory->index];
    base.number += (uint64_t)memory->displacement;
    return sum(base,
               memory->scale > 1 ? computed(index.number * memory->scale, index, index) : index);
}

static struct value load(const struct machine *machine, struct value address, unsigned size,
                         size_t position)
{
    const struct cell *cell = &machine->memory[hl_hash_slot(address.number, MEMORY_BITS)];
    if (cell->address == address.number)
        return cell->value;
    uint64_t number = noise(machine, address.number);
    if (size > 0 && size < sizeof(number))
        return (struct value){number >> (64 - 8 * size), 0, address.varies, false, position == 0};
    return (struct value){number, position + 1, address.varies, false, position == 0};
}

static void store(struct machine *machine, uint64_t address, struct value value)
{
    value.varies = true;
    machine->memory[hl_hash_slot(address, MEMORY_BITS)] = (struct cell){address, value};
}

static struct value operand(struct machine *machine, const struct hl_operand *which,
                            struct value loaded)
{
    switch (which->kind) {
    case HL_OPERAND_REGISTER:
        return machine->registers[which->number];
    case HL_OPERAND_CONSTANT:
        return (struct value){which->constant};
    case HL_OPERAND_MEMORY:
        return loaded;
    default:
        return unknown(machine);
    }
}

/* For operations that are not modelled, such as a division: the inputs that vary, passed on. */
static struct value blend_inputs(struct machine *machine, const struct hl_instruction *instruction,
                                 struct value loaded)
{
    const struct hl_memory_operand *memory = &instruction->access.memory;
    struct value result = loaded.varies ? loaded : (struct value){0};
    bool has_inputs = instruction->access.op & HL_OP_LOAD;
    for (unsigned number = 0; number < HL_GENERAL_REGISTERS; number++) {
        struct value input = machine->registers[number];
        if (!(instruction->read & HL_REGISTER_BIT(number)) ||
            (instruction->access.op && (number == memory->base || number == memory->index)))
            continue;
        has_inputs = true;
        if (input.varies)
            result = computed(result.number + input.number, result, input);
    }
    result.pointer_load = 0;
    result.wraps = true;
    return has_inputs ? result : unknown(machine);
}

/* A division writes two registers too, but reads three. */
static bool is_wide_product(const struct hl_instruction *instruction)
{
    return !instruction->access.op &&
           __builtin_popcountll(instruction->read & HL_ALL_GENERAL_REGISTERS) == 2 &&
           __builtin_popcountll(instruction->written & HL_ALL_GENERAL_REGISTERS) == 2;
}

/* The upper half, which is the one that indices are made of. */
static struct value wide_product(const struct machine *machine,
                                 const struct hl_instruction *instruction)
{
    hl_register_set read = instruction->read & HL_ALL_GENERAL_REGISTERS;
    struct value left = machine->registers[__builtin_ctzll(read)];
    struct value right = machine->registers[63 - __builtin_clzll(read)];
    uint64_t left_high = left.number >> 32, right_high = right.number >> 32;
    uint64_t carried =
        (left_high * (uint32_t)right.number >> 32) + (right_high * (uint32_t)left.number >> 32);
    return computed(left_high * right_high + carried, left, right);
}

static struct value masked(struct value left, struct value right)
{
    struct value result = left.varies && right.varies
                              ? computed(left.number & right.number, left, right)
                              : livelier(left, right);
    result.wraps = true;
    return result;
}

static struct value calculate(enum hl_code_operation operation, unsigned bits, struct value left,
                              struct value right)
{
    unsigned shift = right.number % (bits == 64 ? 64 : 32);
    switch (operation) {
    case HL_CODE_SUBTRACT:
        right.number = -right.number;
        right.pointer_load = 0;
        return sum(left, right);
    case HL_CODE_ADD:
        return sum(left, right);
    case HL_CODE_MULTIPLY:
        return computed(left.number * right.number, left, right);
    case HL_CODE_AND:
    case HL_CODE_OR:
        return masked(left, right);
    case HL_CODE_XOR:
        return computed(left.number ^ right.number, left, right);
    case HL_CODE_SHIFT_LEFT:
        return computed(left.number << shift, left, right);
    default:
        return computed(left.number >> shift, left, right);
    }
}

static struct value compound(struct machine *machine, const struct hl_instruction *instruction,
                             struct value left, struct value right)
{
    enum hl_code_operation outer = instruction->compound.outer, inner = instruction->compound.inner;
    if (outer == HL_CODE_SUBTRACT && inner == HL_CODE_MULTIPLY) { /* the end of a remainder */
        left.wraps = true;
        return left;
    }
    unsigned bits = instruction->result.bits;
    struct value third = operand(machine, &instruction->compound.third, right);
    return calculate(outer, bits, left, calculate(inner, bits, right, third));
}

static struct value operate(struct machine *machine, const struct hl_instruction *instruction,
                            struct value address, struct value loaded)
{
    enum hl_code_operation operation = instruction->operation;
    struct value left = operand(machine, &instruction->left, loaded);
    struct value right = operand(machine, &instruction->right, loaded);
    if (operation == HL_CODE_XOR && hl_instruction_clears(instruction))
        return (struct value){0};
    if (operation >= HL_CODE_ADD && operation < HL_CODE_SELECT)
        return calculate(operation, instruction->result.bits, left, right);
    switch (operation) {
    case HL_CODE_MOVE:
    case HL_CODE_MOVE_SIGNED:
        return left;
    case HL_CODE_ADDRESS_OF:
        return address;
    case HL_CODE_COMPOUND:
        return compound(machine, instruction, left, right);
    case HL_CODE_SELECT:
        return livelier(left, right);
    case HL_CODE_EXCHANGE:
        return right;
    case HL_CODE_COMPARE:
        return computed(0, left, right);
    default:
        return is_wide_product(instruction) ? wide_product(machine, instruction)
                                            : blend_inputs(machine, instruction, loaded);
    }
}

static void execute(struct machine *machine, const struct hl_instruction *instruction,
                    struct value address, size_t position)
{
    const struct hl_memory_access *access = &instruction->access;
    struct value loaded = {0};
    if (access->op & HL_OP_LOAD)
        loaded = load(machine, address, access->size, position);
    struct value result = operate(machine, instruction, address, loaded);
    struct value copied = machine->registers[instruction->copy.from];
    copied.number += (uint64_t)instruction->copy.offset;

    if (access->op & HL_OP_STORE)
        store(machine, address.number, result);
    for (unsigned number = 0; number < HL_NO_REGISTER; number++) {
        if (instruction->written & HL_REGISTER_BIT(number))
            machine->registers[number] = result;
    }
    if (instruction->copy.to != HL_NO_REGISTER)
        machine->registers[instruction->copy.to] = copied;
}

/* Some branches test a register instead of the flags. */
static struct value tested_by(const struct machine *machine, const struct hl_instruction *branch)
{
    hl_register_set general = branch->read & HL_ALL_GENERAL_REGISTERS;
    return machine->registers[general ? __builtin_ctzll(general) : HL_REGISTER_FLAGS];
}

static const struct hl_instruction *before(const struct hl_loop *loop, size_t at, size_t distance)
{
    return &loop->items[(at + loop->count - distance) % loop->count];
}

/* An inner loop runs only once here, but the code after it may count on its having reached its end.
 */
static void finish_inner_loop(struct machine *machine, const struct hl_loop *loop, size_t at)
{
    const struct hl_instruction *branch = &loop->items[at], *compare = before(loop, at, 1);
    if (branch->outline.condition != HL_IF_NOT_EQUAL || branch->outline.target > branch->address ||
        branch->outline.target == loop->items[(at + 1) % loop->count].address ||
        compare->operation != HL_CODE_COMPARE || compare->access.op)
        return;
    const struct hl_operand *sides[] = {&compare->left, &compare->right};
    for (size_t distance = 2; distance < loop->count; distance++) {
        const struct hl_instruction *earlier = before(loop, at, distance);
        for (size_t side = 0; side < HL_COUNT(sides); side++) {
            if (sides[side]->kind == HL_OPERAND_REGISTER &&
                earlier->written & HL_REGISTER_BIT(sides[side]->number)) {
                machine->registers[sides[side]->number].number =
                    operand(machine, sides[!side], (struct value){0}).number;
                return;
            }
        }
    }
}

static void clobber(struct machine *machine, hl_register_set registers)
{
    for (unsigned number = 0; number < HL_NO_REGISTER; number++) {
        if (registers & HL_REGISTER_BIT(number))
            machine->registers[number] = unknown(machine);
    }
}

static void start(struct machine *machine, const struct hl_loop *loop)
{
    hl_register_set written = 0;
    for (size_t at = 0; at < loop->count; at++)
        written |= loop->items[at].written;
    for (unsigned number = 0; number < HL_NO_REGISTER; number++)
        machine->registers[number] =
            (struct value){noise(machine, number), .varies = written & HL_REGISTER_BIT(number)};
}

void hl_dry_run(const struct hl_architecture *architecture, const struct hl_loop *loop,
                uint64_t seed, struct hl_dry_access *accesses)
{
    struct machine machine = {.seed = seed};
    start(&machine, loop);
    for (size_t turn = 0; turn < HL_DRY_RUN_TURNS; turn++) {
        for (size_t at = 0; at < loop->count; at++) {
            const struct hl_instruction *instruction = &loop->items[at];
            const struct hl_outline *outline = &instruction->outline;
            struct value address = address_of(&machine, &instruction->access.memory);
            accesses[at].addresses[turn] = address.number;
            accesses[at].pointer_load = address.pointer_load;
            accesses[at].wraps = address.wraps;
            accesses[at].decides =
                outline->flow == HL_FLOW_BRANCH && tested_by(&machine, instruction).is_from_first;
            if (outline->flow == HL_FLOW_BRANCH)
                finish_inner_loop(&machine, loop, at);
            if (outline->flow != HL_FLOW_CALL)
                execute(&machine, instruction, address, at);
            else if (outline->target != loop->items[(at + 1) % loop->count].address)
                clobber(&machine, hl_instruction_clobbers(architecture, instruction));
        }
    }
}
