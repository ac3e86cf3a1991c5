#include "code/constants.h"

#include <stdlib.h>

struct constants {
    hl_register_set known;
    hl_register_set thread_local; /* these hold the thread pointer plus their value */
    uint64_t values[HL_GENERAL_REGISTERS];
};

struct block_state {
    struct constants at_start;
    bool is_reached, is_queued;
};

static bool fold_operand(const struct constants *constants, struct hl_operand *operand,
                         bool is_signed)
{
    if (operand->kind == HL_OPERAND_REGISTER && constants->known & HL_REGISTER_BIT(operand->number))
        *operand = (struct hl_operand){
            HL_OPERAND_CONSTANT, .bits = 64,
            .constant = hl_extend(constants->values[operand->number], operand->bits, is_signed)};
    return operand->kind == HL_OPERAND_CONSTANT;
}

static void fold_factors(const struct constants *constants, struct hl_operand *first,
                         struct hl_operand *second, bool is_signed)
{
    struct hl_operand folded = *first;
    if (!fold_operand(constants, second, is_signed) &&
        fold_operand(constants, &folded, is_signed)) {
        *first = *second;
        *second = folded;
    }
}

static void fold_index(const struct constants *constants, struct hl_memory_operand *memory)
{
    if (!(constants->known & HL_REGISTER_BIT(memory->index)))
        return;
    uint64_t index =
        hl_extend(constants->values[memory->index], memory->extension == HL_INDEX_WHOLE ? 64 : 32,
                  memory->extension == HL_INDEX_SIGNED_32);
    memory->displacement = (int64_t)((uint64_t)memory->displacement + index * memory->scale);
    memory->index = HL_NO_REGISTER;
    memory->extension = HL_INDEX_WHOLE;
    memory->scale = 0;
}

static void fold_thread_pointer(const struct constants *constants, struct hl_memory_operand *memory)
{
    bool is_plain_sum = memory->scale == 1 && memory->extension == HL_INDEX_WHOLE;
    uint8_t pointer = memory->base;
    if (is_plain_sum && constants->thread_local & HL_REGISTER_BIT(memory->index))
        pointer = memory->index;
    if (!(constants->thread_local & HL_REGISTER_BIT(pointer)))
        return;
    memory->is_thread_local = true;
    memory->displacement = (int64_t)((uint64_t)memory->displacement + constants->values[pointer]);
    if (!is_plain_sum) {
        memory->base = HL_NO_REGISTER;
        return;
    }
    memory->base = pointer == memory->base ? memory->index : memory->base;
    memory->index = HL_NO_REGISTER;
    memory->scale = 0;
}

static void fold(const struct constants *constants, struct hl_instruction *instruction)
{
    enum hl_code_operation operation = instruction->operation;
    if (operation == HL_CODE_COMPOUND && instruction->compound.inner == HL_CODE_MULTIPLY)
        fold_factors(constants, &instruction->right, &instruction->compound.third,
                     instruction->compound.is_signed);
    else if (operation == HL_CODE_MULTIPLY || operation == HL_CODE_ADD || operation == HL_CODE_AND)
        fold_factors(constants, &instruction->left, &instruction->right, false);
    else if (operation == HL_CODE_SUBTRACT)
        fold_operand(constants, &instruction->right, false);
    if (instruction->access.op)
        fold_index(constants, &instruction->access.memory);
    if (instruction->access.op && instruction->copy.to == HL_NO_REGISTER)
        fold_thread_pointer(constants, &instruction->access.memory);
    hl_instruction_simplify(instruction);
}

/* Only what compilers build constants with: moves, and a part put into another. */
static bool result_of(const struct constants *constants, struct hl_instruction instruction,
                      uint64_t *value)
{
    if (instruction.result.kind != HL_OPERAND_REGISTER ||
        !fold_operand(constants, &instruction.left, false))
        return false;
    *value = instruction.left.constant;
    if (instruction.operation == HL_CODE_MOVE)
        return true;
    if (instruction.operation != HL_CODE_COMPOUND || instruction.compound.outer != HL_CODE_OR ||
        instruction.compound.inner != HL_CODE_AND ||
        !fold_operand(constants, &instruction.right, false))
        return false;
    *value |= instruction.right.constant & instruction.compound.third.constant;
    return true;
}

static void run(struct constants *constants, const struct hl_architecture *architecture,
                const struct hl_instruction *instruction)
{
    uint64_t value;
    bool is_known = result_of(constants, *instruction, &value);
    bool is_derived = constants->thread_local & HL_REGISTER_BIT(instruction->copy.from);
    hl_register_set kept = ~hl_instruction_clobbers(architecture, instruction);
    constants->known &= kept;
    constants->thread_local &= kept;
    if (is_derived || instruction->reads_thread_pointer) {
        uint8_t to = is_derived ? instruction->copy.to : instruction->result.number;
        constants->thread_local |= HL_REGISTER_BIT(to);
        constants->values[to] = is_derived ? constants->values[instruction->copy.from] +
                                                 (uint64_t)instruction->copy.offset
                                           : 0;
    }
    if (!is_known)
        return;
    constants->known |= HL_REGISTER_BIT(instruction->result.number);
    constants->values[instruction->result.number] =
        hl_extend(value, instruction->result.bits, false);
}

/* True if that changed anything. */
static bool merge(struct block_state *state, const struct constants *arriving)
{
    struct constants *held = &state->at_start;
    hl_register_set before = held->known | held->thread_local;
    if (!state->is_reached) {
        *held = *arriving;
        return state->is_reached = true;
    }
    hl_register_set same = 0;
    for (unsigned number = 0; number < HL_GENERAL_REGISTERS; number++)
        same |= held->values[number] == arriving->values[number] ? HL_REGISTER_BIT(number) : 0;
    held->known &= arriving->known & same;
    held->thread_local &= arriving->thread_local & same;
    return (held->known | held->thread_local) != before;
}

static void propagate(const struct hl_flow_graph *graph, const struct hl_graph_request *request,
                      struct block_state *states, uint32_t *queue)
{
    size_t queued = 0;
    for (uint32_t number = 0; number < graph->block_count; number++) {
        const struct hl_basic_block *block = &graph->blocks[number];
        if (block->predecessor_count == 0 ||
            hl_is_part_start(request, graph->instructions[block->first].address)) {
            states[number].is_reached = states[number].is_queued = true;
            queue[queued++] = number;
        }
    }
    while (queued > 0) {
        uint32_t number = queue[--queued];
        const struct hl_basic_block *block = &graph->blocks[number];
        struct constants now = states[number].at_start;
        states[number].is_queued = false;
        for (uint32_t i = 0; i < block->count; i++)
            run(&now, request->code->architecture, &graph->instructions[block->first + i]);
        for (uint32_t i = 0; i < block->successor_count; i++) {
            struct block_state *next = &states[block->successors[i]];
            if (merge(next, &now) && !next->is_queued) {
                next->is_queued = true;
                queue[queued++] = block->successors[i];
            }
        }
    }
}

bool hl_fold_constants(struct hl_flow_graph *graph, const struct hl_graph_request *request)
{
    if (!request->code->architecture->builds_constants)
        return true;
    struct block_state *states = calloc(graph->block_count, sizeof(*states));
    uint32_t *queue = calloc(graph->block_count, sizeof(*queue));
    bool done = states && queue;
    if (done)
        propagate(graph, request, states, queue);
    for (size_t number = 0; done && number < graph->block_count; number++) {
        const struct hl_basic_block *block = &graph->blocks[number];
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            struct constants before = states[number].at_start;
            run(&states[number].at_start, request->code->architecture, &graph->instructions[i]);
            fold(&before, &graph->instructions[i]);
        }
    }
    free(states);
    free(queue);
    return done;
}
