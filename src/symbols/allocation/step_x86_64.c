#include "symbols/allocation/step.h"

#ifdef HL_HAVE_ZYDIS
#include <Zydis/Zydis.h>

static unsigned number_of(ZydisRegister part)
{
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return HL_NO_STEP_REGISTER;
    return numbers[whole - ZYDIS_REGISTER_RAX];
}

static bool is_pointer_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_GPR64;
}

static bool read_memory(const ZydisDecodedOperand *operand, uint64_t next,
                        struct hl_step_memory *memory)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.segment == ZYDIS_REGISTER_FS ||
        operand->mem.segment == ZYDIS_REGISTER_GS)
        return false;
    memory->base = number_of(operand->mem.base);
    memory->index = number_of(operand->mem.index);
    memory->displacement =
        (uint64_t)operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? next : 0);
    return true;
}

static void read_move(const ZydisDecodedOperand *operands, bool is_lea, uint64_t next,
                      struct hl_code_step *step)
{
    if (is_pointer_register(&operands[0])) {
        step->value = number_of(operands[0].reg.value);
        if (is_pointer_register(&operands[1])) {
            step->kind = HL_STEP_COPY;
            step->memory.base = number_of(operands[1].reg.value);
        } else if (read_memory(&operands[1], next, &step->memory)) {
            step->kind = is_lea ? HL_STEP_COPY : HL_STEP_LOAD;
        }
    } else if (operands[0].size == 64 && read_memory(&operands[0], next, &step->memory)) {
        step->kind = HL_STEP_STORE;
        if (is_pointer_register(&operands[1]))
            step->value = number_of(operands[1].reg.value);
    }
}

static void read_addition(const ZydisDecodedOperand *operands, struct hl_code_step *step)
{
    if (!is_pointer_register(&operands[0]) || operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return;
    step->kind = HL_STEP_COPY;
    step->value = step->memory.base = number_of(operands[0].reg.value);
    step->memory.displacement = operands[1].imm.value.u;
}

bool hl_step_x86_64(struct hl_cursor code, uint64_t address, struct hl_code_step *step)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.next, code.left, &instruction, operands)))
        return false;

    step->length = instruction.length;
    for (size_t i = 0; i < instruction.operand_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            step->changed |= (uint32_t)(UINT64_C(1) << number_of(operands[i].reg.value));
    }
    uint64_t next = address + instruction.length;
    if (instruction.raw.imm[0].is_relative)
        step->target = next + (uint64_t)instruction.raw.imm[0].value.s;

    switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_LEA:
        read_move(operands, instruction.mnemonic == ZYDIS_MNEMONIC_LEA, next, step);
        return true;
    case ZYDIS_MNEMONIC_ADD:
        read_addition(operands, step);
        return true;
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_JNZ:
        step->kind = HL_STEP_JUMP;
        step->conditional = instruction.mnemonic == ZYDIS_MNEMONIC_JNZ;
        return step->target != 0;
    case ZYDIS_MNEMONIC_CALL:
        step->kind = HL_STEP_CALL;
        return true;
    case ZYDIS_MNEMONIC_RET:
        step->kind = HL_STEP_RETURN;
        return true;
    default:
        return instruction.mnemonic != ZYDIS_MNEMONIC_UD2 &&
               instruction.mnemonic != ZYDIS_MNEMONIC_INT3;
    }
}
#endif
