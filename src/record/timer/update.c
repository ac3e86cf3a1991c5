#include "record/timer/update.h"

#include "base/map.h"
#include "sample/data_source.h"

enum { LONGEST_UPDATE = 16 };

/* Each value is a hash of how it came about, so equal values have equal numbers. */
struct numbering {
    uint64_t registers[HL_NO_REGISTER + 1]; /* 0 for the instruction pointer and for none */
    uint64_t stores; /* so far: any of them may have changed what a load gives */
};

static uint64_t combine(uint64_t one, uint64_t other)
{
    uint64_t hash = hl_hash_mix(hl_hash_mix(1, one), other);
    return hash ^ hash >> 32;
}

static uint64_t address_number(const struct numbering *numbering,
                               const struct hl_memory_operand *memory)
{
    return (uint64_t)memory->displacement + numbering->registers[memory->base] +
           numbering->registers[memory->index] * memory->scale +
           (memory->is_thread_local ? combine(0, 0) : 0);
}

static uint64_t operand_number(const struct numbering *numbering,
                               const struct hl_instruction *instruction,
                               const struct hl_operand *operand)
{
    if (operand->kind == HL_OPERAND_CONSTANT)
        return operand->constant;
    if (hl_is_whole_register(operand))
        return numbering->registers[operand->number];
    if (operand->kind == HL_OPERAND_REGISTER)
        return combine(numbering->registers[operand->number], operand->bits);
    if (operand->kind != HL_OPERAND_MEMORY)
        return combine(instruction->address, 0);
    return combine(combine(address_number(numbering, &instruction->access.memory), operand->bits),
                   numbering->stores);
}

static uint64_t result_number(const struct numbering *numbering,
                              const struct hl_instruction *instruction)
{
    enum hl_code_operation operation = instruction->operation;
    uint64_t number = operation == HL_CODE_ADDRESS_OF
                          ? address_number(numbering, &instruction->access.memory)
                          : operand_number(numbering, instruction, &instruction->left);
    if (operation == HL_CODE_MOVE_SIGNED)
        number = combine(number, operation);
    else if (operation == HL_CODE_ADD)
        number += operand_number(numbering, instruction, &instruction->right);
    else if (operation > HL_CODE_ADD)
        number = combine(combine(number, operation),
                         operand_number(numbering, instruction, &instruction->right));
    return instruction->result.bits == 64 ? number : combine(number, instruction->result.bits);
}

static void run(struct numbering *numbering, const struct hl_instruction *instruction)
{
    const struct hl_operand *result = &instruction->result;
    bool is_known = result->kind == HL_OPERAND_REGISTER && result->bits >= 32 &&
                    instruction->operation < HL_CODE_SELECT;
    uint64_t number = is_known ? result_number(numbering, instruction) : 0;
    uint64_t copied =
        numbering->registers[instruction->copy.from] + (uint64_t)instruction->copy.offset;
    for (unsigned at = 0; at < HL_GENERAL_REGISTERS; at++) {
        if (instruction->written & HL_REGISTER_BIT(at))
            numbering->registers[at] = combine(instruction->address, at);
    }
    if (instruction->copy.to != HL_NO_REGISTER)
        numbering->registers[instruction->copy.to] = copied;
    if (is_known)
        numbering->registers[result->number] = number;
    numbering->stores += (instruction->access.op & HL_OP_STORE) != 0;
}

bool hl_is_stored_back(const struct hl_function *function, const struct hl_rewind *rewind)
{
    struct numbering numbering = {0};
    for (unsigned at = 0; at < HL_GENERAL_REGISTERS; at++)
        numbering.registers[at] = combine(UINT64_MAX, at);
    for (size_t at = 0; at < rewind->access; at++)
        run(&numbering, &rewind->block[at]);

    struct hl_instruction next = rewind->block[rewind->access];
    uint64_t loaded = address_number(&numbering, &next.access.memory);
    for (unsigned at = 0; at < LONGEST_UPDATE && next.outline.flow == HL_FLOW_NEXT; at++) {
        run(&numbering, &next);
        if (!hl_function_decode(function, next.address + next.outline.length, &next))
            return false;
        if (next.access.op & HL_OP_STORE &&
            address_number(&numbering, &next.access.memory) == loaded)
            return true;
    }
    return false;
}
