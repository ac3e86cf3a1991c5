#include "symbols/typing/values.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/typing/fingerprints.h"

enum { WORD = 8, MOST_STORED_PLACES = 1 << 21 };

struct builder {
    struct hl_values *values;
    const struct hl_architecture *architecture;
    struct hl_places now;
    uint32_t most_places;
    uint32_t index; /* of the instruction in hand */
    const struct hl_instruction *instruction;
    hl_register_set changing; /* the registers that the function writes anywhere */
    struct hl_map taken;      /* addresses in the frame that were put in a register */
    struct hl_term saved_frame_pointer;
    struct hl_places usual; /* at the first call: the best guess for a landing pad's frame */
};

static struct hl_term add_value(struct builder *builder, struct hl_value value)
{
    struct hl_values *values = builder->values;
    value.instruction = builder->index;
    bool is_origin = values->list.count == HL_NO_VALUE || value.kind == HL_VALUE_ZERO ||
                     value.kind == HL_VALUE_IMAGE;
    value.fingerprint = is_origin ? 0 : hl_fingerprint_unknown((uint32_t)values->list.count);
    if (hl_array_push(&values->list, value))
        return (struct hl_term){(uint32_t)values->list.count - 1};
    values->failed = true;
    return (struct hl_term){HL_UNKNOWN_VALUE};
}

static struct hl_term add_plain(struct builder *builder, enum hl_value_kind kind)
{
    return add_value(builder, (struct hl_value){.kind = kind});
}

static struct hl_places copy_places(struct builder *builder)
{
    struct hl_places copy = builder->now;
    copy.terms = hl_arena_copy(&builder->values->subject->arena, copy.terms,
                               copy.count * sizeof(*copy.terms));
    builder->values->failed |= !copy.terms;
    return copy;
}

static uint32_t find_word(const struct hl_values *values, uint32_t count, struct hl_term address)
{
    uint32_t place = HL_GENERAL_REGISTERS;
    while (place < count &&
           !hl_same_term(values->word_addresses[place - HL_GENERAL_REGISTERS], address))
        place++;
    return place;
}

struct hl_term hl_values_word(const struct hl_values *values, const struct hl_places *places,
                              struct hl_term address)
{
    uint32_t place = find_word(values, places->count, address);
    return place < places->count ? places->terms[place] : (struct hl_term){HL_NO_VALUE};
}

/* The address of the operand if it is a fixed place in the frame; otherwise HL_NO_VALUE. */
static struct hl_term frame_address(const struct builder *builder)
{
    const struct hl_operand_values *operands = &builder->values->operands[builder->index];
    if (operands->index.value != HL_NO_VALUE ||
        hl_term_kind(builder->values, operands->base) != HL_VALUE_STACK)
        return (struct hl_term){HL_NO_VALUE};
    return hl_term_plus(operands->base, (uint64_t)builder->instruction->access.memory.displacement);
}

static void forget_words(struct builder *builder, struct hl_term address, uint64_t size)
{
    for (uint32_t place = HL_GENERAL_REGISTERS; place < builder->now.count; place++) {
        struct hl_term word = builder->values->word_addresses[place - HL_GENERAL_REGISTERS];
        if (word.value == address.value &&
            word.offset + WORD - 1 - address.offset < size + WORD - 1)
            builder->now.terms[place] = (struct hl_term){HL_UNKNOWN_VALUE};
    }
}

static void store_word(struct builder *builder, struct hl_term address, struct hl_term term)
{
    uint32_t place = find_word(builder->values, builder->now.count, address);
    if (place == builder->most_places)
        return;
    builder->now.count = HL_MAX(builder->now.count, place + 1);
    builder->values->word_addresses[place - HL_GENERAL_REGISTERS] = address;
    builder->now.terms[place] = term;
}

static struct hl_term load(struct builder *builder, uint64_t skipped)
{
    struct hl_term address = frame_address(builder);
    if (address.value != HL_NO_VALUE) {
        struct hl_term held =
            hl_values_word(builder->values, &builder->now, hl_term_plus(address, skipped));
        if (held.value > HL_UNKNOWN_VALUE && hl_term_kind(builder->values, held) != HL_VALUE_ZERO)
            return builder->values->operands[builder->index].reloaded = held;
    }
    return add_value(builder, (struct hl_value){.kind = HL_VALUE_LOAD, .left.offset = skipped});
}

static struct hl_term constant(struct builder *builder, uint64_t number)
{
    bool is_address = hl_range_holds(builder->values->subject->code->fixed, number);
    return hl_term_plus(add_plain(builder, is_address ? HL_VALUE_IMAGE : HL_VALUE_ZERO), number);
}

static struct hl_term read_operand(struct builder *builder, const struct hl_operand *operand)
{
    if (operand->kind == HL_OPERAND_CONSTANT)
        return constant(builder, operand->constant);
    if (operand->kind == HL_OPERAND_REGISTER && operand->bits >= 32)
        return builder->now.terms[operand->number];
    if (operand->kind == HL_OPERAND_MEMORY && operand->bits == 64)
        return load(builder, 0);
    return add_plain(builder, HL_VALUE_OTHER);
}

static struct hl_term sum(struct builder *builder, struct hl_term left, struct hl_term right,
                          uint64_t scale)
{
    const struct hl_instruction *instruction = builder->instruction;
    bool is_narrow = instruction->result.bits < 64 ||
                     (instruction->left.kind == HL_OPERAND_REGISTER && instruction->left.bits < 64);
    if (right.value == HL_NO_VALUE && left.value != HL_NO_VALUE && !is_narrow)
        return left;
    return add_value(builder, (struct hl_value){HL_VALUE_SUM, is_narrow, .left = left,
                                                .right = right, .scale = scale});
}

static struct hl_term address_of_operand(struct builder *builder)
{
    const struct hl_memory_operand *memory = &builder->instruction->access.memory;
    const struct hl_operand_values *operands = &builder->values->operands[builder->index];
    uint64_t displacement = (uint64_t)memory->displacement;
    struct hl_term total = sum(builder, operands->base, operands->index, memory->scale);
    if (memory->base == HL_REGISTER_IP ||
        !hl_range_holds(builder->values->subject->code->fixed, displacement))
        return hl_term_plus(total, displacement);
    return sum(builder, constant(builder, displacement), total, 1);
}

static struct hl_term combine_with_constant(struct builder *builder, uint64_t number)
{
    const struct hl_term none = {HL_NO_VALUE};
    struct hl_term left = read_operand(builder, &builder->instruction->left);
    switch (builder->instruction->operation) {
    case HL_CODE_ADD:
        if (hl_range_holds(builder->values->subject->code->fixed, number))
            return sum(builder, constant(builder, number), left, 1);
        return hl_term_plus(sum(builder, left, none, 0), number);
    case HL_CODE_SUBTRACT:
        return hl_term_plus(sum(builder, left, none, 0), -number);
    case HL_CODE_MULTIPLY:
        return sum(builder, none, left, number);
    case HL_CODE_SHIFT_LEFT:
        return sum(builder, none, left, UINT64_C(1) << number % 64);
    case HL_CODE_AND:
        return add_value(builder, (struct hl_value){HL_VALUE_MULTIPLE, .scale = number & -number});
    default:
        return add_plain(builder, HL_VALUE_OTHER);
    }
}

/* A mask leaves a multiple of its lowest bit; a sum keeps its first part. */
static struct hl_term compute_compound(struct builder *builder)
{
    const struct hl_instruction *instruction = builder->instruction;
    const struct hl_operand *left = &instruction->left, *third = &instruction->compound.third;
    enum hl_code_operation outer = instruction->compound.outer, inner = instruction->compound.inner;
    if (outer == HL_CODE_AND && left->kind == HL_OPERAND_CONSTANT)
        return add_value(builder, (struct hl_value){HL_VALUE_MULTIPLE,
                                                    .scale = left->constant & -left->constant});
    if (outer != HL_CODE_ADD && outer != HL_CODE_SUBTRACT)
        return add_plain(builder, HL_VALUE_OTHER);
    uint64_t scale = third->kind != HL_OPERAND_CONSTANT ? 1
                     : inner == HL_CODE_SHIFT_LEFT      ? UINT64_C(1) << third->constant % 64
                     : inner == HL_CODE_MULTIPLY        ? third->constant
                                                        : 1;
    struct hl_term first = read_operand(builder, left);
    return sum(builder, first, add_plain(builder, HL_VALUE_OTHER),
               outer == HL_CODE_ADD ? scale : -scale);
}

static struct hl_term compute(struct builder *builder)
{
    const struct hl_instruction *instruction = builder->instruction;
    const struct hl_operand *left = &instruction->left, *right = &instruction->right;
    enum hl_code_operation operation = instruction->operation;
    if (operation == HL_CODE_ADDRESS_OF)
        return address_of_operand(builder);
    if (operation == HL_CODE_MOVE || operation == HL_CODE_MOVE_SIGNED) {
        struct hl_term term = read_operand(builder, left);
        bool is_copy = left->kind == HL_OPERAND_REGISTER &&
                       hl_term_kind(builder->values, term) != HL_VALUE_IMAGE;
        return is_copy ? sum(builder, term, (struct hl_term){HL_NO_VALUE}, 0) : term;
    }
    if (operation == HL_CODE_COMPOUND)
        return compute_compound(builder);
    if (operation == HL_CODE_EXCHANGE)
        return read_operand(builder, right);
    if (operation == HL_CODE_XOR && left->kind == HL_OPERAND_REGISTER &&
        right->kind == HL_OPERAND_REGISTER && left->number == right->number)
        return constant(builder, 0);
    if (operation != HL_CODE_SELECT && right->kind == HL_OPERAND_CONSTANT)
        return combine_with_constant(builder, right->constant);
    if (operation != HL_CODE_SELECT && operation != HL_CODE_ADD && operation != HL_CODE_SUBTRACT)
        return add_plain(builder, HL_VALUE_OTHER);

    struct hl_term one = read_operand(builder, left), other = read_operand(builder, right);
    if (operation == HL_CODE_SELECT)
        return add_value(builder, (struct hl_value){HL_VALUE_SELECT, .left = one, .right = other});
    return sum(builder, one, other, operation == HL_CODE_ADD ? 1 : UINT64_MAX);
}

uint64_t hl_fingerprint_of_sum(const struct hl_values *values, uint32_t instruction)
{
    const struct hl_operand_values *operands = &values->operands[instruction];
    return hl_fingerprint_of(values, operands->base) +
           hl_fingerprint_of(values, operands->index) *
               values->subject->graph.instructions[instruction].access.memory.scale;
}

static bool operand_fingerprint(const struct hl_values *values, const struct hl_places *places,
                                const struct hl_operand *operand, uint64_t address,
                                uint64_t *result)
{
    if (operand->kind == HL_OPERAND_CONSTANT)
        *result = operand->constant;
    else if (operand->kind == HL_OPERAND_MEMORY)
        *result = hl_fingerprint_load(values->memory_version, address, operand->bits / 8U);
    else if (operand->kind == HL_OPERAND_REGISTER && operand->bits >= 32)
        *result = hl_fingerprint_of(values, places->terms[operand->number]);
    else
        return false;
    return true;
}

/* From the places before the instruction. False for what it cannot compute. */
static bool result_fingerprint(const struct hl_values *values, const struct hl_places *places,
                               uint32_t instruction, uint64_t *result)
{
    const struct hl_instruction *code = &values->subject->graph.instructions[instruction];
    const struct hl_memory_operand *memory = &code->access.memory;
    uint64_t address = hl_fingerprint_of_sum(values, instruction) + (uint64_t)memory->displacement;
    if (memory->is_thread_local || memory->incalculable || code->operation < HL_CODE_MOVE ||
        code->operation >= HL_CODE_SELECT)
        return false;
    *result = address;
    if (code->operation == HL_CODE_ADDRESS_OF)
        return true;
    if (!operand_fingerprint(values, places, &code->left, address, result))
        return false;
    if (code->operation < HL_CODE_ADD)
        return true;
    uint64_t right;
    if (!operand_fingerprint(values, places, &code->right, address, &right))
        return false;
    *result = hl_fingerprint_operate(code->operation, *result, right);
    return true;
}

static struct hl_term compute_with_fingerprint(struct builder *builder)
{
    struct hl_values *values = builder->values;
    size_t first_new = values->list.count;
    struct hl_term term = compute(builder);
    struct hl_value *value = &values->list.items[term.value];
    uint64_t fingerprint;
    if (term.value >= first_new && value->fingerprint != 0 &&
        result_fingerprint(values, &builder->now, builder->index, &fingerprint))
        value->fingerprint = fingerprint - term.offset;
    return term;
}

static void store(struct builder *builder)
{
    const struct hl_instruction *instruction = builder->instruction;
    const struct hl_operand *source = &instruction->left;
    struct hl_term address = frame_address(builder), stored = {HL_NO_VALUE};
    bool is_word = instruction->result.kind == HL_OPERAND_MEMORY && instruction->result.bits >= 64;
    if (is_word && instruction->operation == HL_CODE_MOVE &&
        (hl_is_whole_register(source) || source->kind == HL_OPERAND_CONSTANT))
        builder->values->operands[builder->index].passed = stored = read_operand(builder, source);
    else if (is_word && address.value != HL_NO_VALUE && instruction->operation != HL_CODE_MOVE)
        stored = compute(builder);
    if (address.value == HL_NO_VALUE)
        return;

    forget_words(builder, address, instruction->access.size);
    if (stored.value != HL_NO_VALUE)
        store_word(builder, address, stored);
    if (hl_is_whole_register(&instruction->paired))
        store_word(builder, hl_term_plus(address, WORD),
                   builder->now.terms[instruction->paired.number]);
    if (hl_is_whole_register(source) && source->number == builder->architecture->frame_pointer)
        builder->saved_frame_pointer = address;
}

static void set_register(struct builder *builder, unsigned number, struct hl_term term)
{
    const struct hl_architecture *architecture = builder->architecture;
    bool in_frame = hl_term_kind(builder->values, term) == HL_VALUE_STACK;
    if (number == architecture->stack_pointer && !in_frame)
        term = add_plain(builder, HL_VALUE_STACK);
    if (number == architecture->frame_pointer)
        builder->now.has_frame_pointer = hl_same_term(term, builder->saved_frame_pointer);
    if (number != architecture->stack_pointer && in_frame)
        builder->values->failed |=
            !hl_map_insert(&builder->taken, (uint64_t[]){term.value, term.offset}, NULL);
    builder->now.terms[number] = term;
}

/*
 * Only the result's registers change. Code reads another one after a call only where the compiler
 * knows that the callee leaves it alone, or in Go, which returns values in all of them.
 */
static void call(struct builder *builder)
{
    const struct hl_architecture *architecture = builder->architecture;
    struct hl_values *values = builder->values;
    struct hl_term *arguments = values->operands[builder->index].arguments =
        hl_arena_alloc(&values->subject->arena, architecture->argument_count, sizeof(*arguments));
    values->failed |= !arguments;
    for (unsigned i = 0; arguments && i < architecture->argument_count; i++)
        arguments[i] = builder->now.terms[architecture->arguments[i]];
    if (builder->instruction->outline.flow != HL_FLOW_CALL)
        return;

    if (!builder->usual.terms)
        builder->usual = copy_places(builder);
    bool is_go = values->subject->language == DW_LANG_Go;
    struct hl_value result = {HL_VALUE_RESULT};
    if (is_go)
        result.left = builder->now.terms[architecture->result];
    for (unsigned number = 0; number < HL_GENERAL_REGISTERS; number++) {
        bool is_frame = number == architecture->stack_pointer ||
                        (number == architecture->frame_pointer && builder->now.has_frame_pointer);
        if (number == architecture->result)
            builder->now.terms[number] = add_value(builder, result);
        else if (is_go ? !is_frame : number == architecture->second_result)
            builder->now.terms[number] = add_plain(builder, HL_VALUE_OTHER);
    }
    for (uint32_t place = HL_GENERAL_REGISTERS; place < builder->now.count; place++) {
        struct hl_term word = values->word_addresses[place - HL_GENERAL_REGISTERS];
        if (hl_map_find(&builder->taken, (uint64_t[]){word.value, word.offset}))
            builder->now.terms[place] = (struct hl_term){HL_UNKNOWN_VALUE};
    }
}

static void execute(struct builder *builder)
{
    const struct hl_instruction *instruction = builder->instruction;
    const struct hl_operand *result = &instruction->result;
    struct hl_term changed[HL_GENERAL_REGISTERS] = {0};
    if (instruction->copy.to < HL_GENERAL_REGISTERS &&
        !(result->kind == HL_OPERAND_REGISTER && result->number == instruction->copy.to))
        changed[instruction->copy.to] = hl_term_plus(builder->now.terms[instruction->copy.from],
                                                     (uint64_t)instruction->copy.offset);
    if (result->kind == HL_OPERAND_REGISTER && result->bits >= 32)
        changed[result->number] = compute_with_fingerprint(builder);
    if (instruction->operation == HL_CODE_EXCHANGE && hl_is_whole_register(&instruction->right))
        changed[instruction->right.number] = read_operand(builder, &instruction->left);
    if (instruction->access.op & HL_OP_STORE)
        store(builder);
    else if (hl_is_whole_register(&instruction->paired))
        changed[instruction->paired.number] = load(builder, WORD);

    for (hl_register_set left = instruction->written & HL_ALL_GENERAL_REGISTERS; left;
         left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        set_register(builder, number,
                     changed[number].value ? changed[number] : add_plain(builder, HL_VALUE_OTHER));
    }
}

static void step(struct builder *builder, hl_values_observer *observe, void *context)
{
    const struct hl_instruction *instruction = builder->instruction;
    const struct hl_memory_operand *memory = &instruction->access.memory;
    struct hl_operand_values *operands = &builder->values->operands[builder->index];
    if (memory->base == HL_REGISTER_IP)
        operands->base = add_plain(builder, HL_VALUE_IMAGE);
    else if (memory->base < HL_GENERAL_REGISTERS)
        operands->base = builder->now.terms[memory->base];
    if (memory->index < HL_GENERAL_REGISTERS)
        operands->index = builder->now.terms[memory->index];
    if (instruction->left.kind == HL_OPERAND_REGISTER)
        operands->left = builder->now.terms[instruction->left.number];
    if (instruction->right.kind == HL_OPERAND_REGISTER)
        operands->right = builder->now.terms[instruction->right.number];
    operands->stack_pointer = builder->now.terms[builder->architecture->stack_pointer];
    if (observe(context, &builder->now, builder->index))
        forget_words(builder, frame_address(builder), instruction->access.size);

    enum hl_flow flow = instruction->outline.flow;
    if (flow == HL_FLOW_RETURN)
        operands->passed = builder->now.terms[builder->architecture->result];
    else if (flow == HL_FLOW_CALL ||
             (flow == HL_FLOW_JUMP &&
              !hl_flow_graph_find(&builder->values->subject->graph, instruction->outline.target)))
        call(builder);
    else
        execute(builder);
    builder->values->memory_version += flow == HL_FLOW_CALL || instruction->access.op & HL_OP_STORE;
}

static void continue_from(struct builder *builder, const struct hl_places *places)
{
    struct hl_term *terms = builder->now.terms;
    memcpy(terms, places->terms, places->count * sizeof(*terms));
    memset(terms + places->count, 0, (builder->now.count - places->count) * sizeof(*terms));
    builder->now.has_frame_pointer = places->has_frame_pointer;
}

/* Paths that meet have frames of one depth, so the stack and frame pointers need no merge. */
static void renew_places(struct builder *builder, enum hl_value_kind kind)
{
    const struct hl_architecture *architecture = builder->architecture;
    for (uint32_t place = 0; place < builder->now.count; place++) {
        if (place == architecture->stack_pointer ||
            (place == architecture->frame_pointer && builder->now.has_frame_pointer) ||
            (place < HL_GENERAL_REGISTERS && !(builder->changing & HL_REGISTER_BIT(place))))
            continue;
        builder->now.terms[place] =
            kind == HL_VALUE_OTHER && place >= HL_GENERAL_REGISTERS
                ? (struct hl_term){HL_UNKNOWN_VALUE}
                : add_value(builder, (struct hl_value){kind, .place = (uint16_t)place});
    }
}

static void enter(struct builder *builder, uint32_t number)
{
    struct hl_values *values = builder->values;
    const struct hl_block_order *order = &values->subject->order;
    const struct hl_basic_block *block = &values->subject->graph.blocks[number];
    bool is_entry = number == order->blocks[0];
    const struct hl_places *source = is_entry ? &values->at_entry : NULL;
    uint32_t ways = is_entry;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        uint32_t predecessor = block->predecessors[i];
        ways += order->root[predecessor] == order->root[number];
        if (!source && values->after[predecessor].terms)
            source = &values->after[predecessor];
    }
    builder->index = block->first;
    values->memory_version++;
    continue_from(builder, source                 ? source
                           : builder->usual.terms ? &builder->usual
                                                  : &values->at_entry);
    if (!source || ways > 1)
        renew_places(builder, source ? HL_VALUE_MERGE : HL_VALUE_OTHER);
}

static void start(struct builder *builder)
{
    const struct hl_typing_subject *subject = builder->values->subject;
    add_plain(builder, HL_VALUE_OTHER); /* HL_NO_VALUE */
    add_plain(builder, HL_VALUE_OTHER); /* HL_UNKNOWN_VALUE */
    builder->index = subject->graph.blocks[subject->order.blocks[0]].first;
    for (unsigned number = 0; number < HL_GENERAL_REGISTERS; number++)
        builder->now.terms[number] =
            add_plain(builder, number == builder->architecture->stack_pointer ? HL_VALUE_STACK
                                                                              : HL_VALUE_OTHER);
    builder->values->at_entry = copy_places(builder);
    builder->changing = HL_REGISTER_BIT(builder->architecture->result) |
                        HL_REGISTER_BIT(builder->architecture->second_result);
    for (size_t i = 0; i < subject->graph.instruction_count; i++)
        builder->changing |=
            subject->graph.instructions[i].written | subject->graph.instructions[i].read;
}

bool hl_values_build(struct hl_values *values, hl_values_observer *observe, void *context)
{
    struct hl_typing_subject *subject = values->subject;
    const struct hl_flow_graph *graph = &subject->graph;
    struct hl_term terms[HL_MOST_PLACES];
    size_t affordable = HL_GENERAL_REGISTERS + MOST_STORED_PLACES / graph->block_count;
    struct builder builder = {
        .values = values,
        .architecture = subject->code->architecture,
        .now = {terms, HL_GENERAL_REGISTERS},
        .most_places = (uint32_t)HL_MIN(affordable, HL_MOST_PLACES),
        .taken = hl_map_make(2, 0),
    };
    values->operands =
        hl_arena_alloc(&subject->arena, graph->instruction_count, sizeof(*values->operands));
    values->after = hl_arena_alloc(&subject->arena, graph->block_count, sizeof(*values->after));
    values->failed = !values->operands || !values->after;
    start(&builder);

    for (size_t rank = 0; rank < graph->block_count && !values->failed; rank++) {
        uint32_t number = subject->order.blocks[rank];
        const struct hl_basic_block *block = &graph->blocks[number];
        enter(&builder, number);
        for (; builder.index < block->first + block->count; builder.index++) {
            builder.instruction = &graph->instructions[builder.index];
            step(&builder, observe, context);
        }
        values->after[number] = copy_places(&builder);
    }
    hl_map_free(&builder.taken);
    return !values->failed;
}
