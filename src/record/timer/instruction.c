#include "record/timer/instruction.h"

#ifdef HL_HAVE_ZYDIS

#include <Zydis/Zydis.h>

#include "sample/data_source.h"

#define MODE ZYDIS_MACHINE_MODE_LONG_64
#define ANY_REPEAT (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool hl_x86_can_decode(void)
{
    return true;
}

static ZydisDecoder make_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, MODE, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static enum hl_x86_flow flow_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return instruction->raw.imm[0].is_relative ? HL_X86_JUMPS_IF : HL_X86_GOES_ON;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return instruction->raw.imm[0].is_relative ? HL_X86_JUMPS : HL_X86_JUMPS_ANYWHERE;
    case ZYDIS_CATEGORY_CALL:
        return HL_X86_CALLS;
    case ZYDIS_CATEGORY_RET:
        return HL_X86_LEAVES;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_INT3 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_HLT
                   ? HL_X86_LEAVES
                   : HL_X86_GOES_ON;
    }
}

static uint64_t table_of(const ZydisDecodedInstruction *instruction, uint64_t address)
{
    /* With mod 0, a displacement means that there is no base register, or that it is the ip. */
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    if (raw->modrm.mod != 0 || raw->disp.size != 32)
        return 0;
    if (instruction->attributes & ZYDIS_ATTRIB_HAS_SIB)
        return 1U << raw->sib.scale == sizeof(uint64_t) ? (uint64_t)raw->disp.value : 0;
    return instruction->mnemonic == ZYDIS_MNEMONIC_LEA
               ? address + instruction->length + (uint64_t)raw->disp.value
               : 0;
}

static struct hl_x86_outline outline_of(const ZydisDecodedInstruction *instruction,
                                        uint64_t address)
{
    struct hl_x86_outline outline = {
        .length = instruction->length,
        .condition = HL_X86_ALWAYS,
        .flow = flow_of(instruction),
        .target = address + instruction->length + instruction->raw.imm[0].value.u,
        .table = table_of(instruction, address),
    };
    /* Jumps on the flags are 70 to 7f and 0f 80 to 0f 8f. The others count or abort. */
    unsigned row = instruction->opcode >> 4;
    if (outline.flow == HL_X86_JUMPS_IF)
        outline.condition =
            row == 7 || row == 8 ? instruction->opcode & 15 : HL_X86_UNKNOWN_CONDITION;
    return outline;
}

bool hl_x86_outline(const uint8_t *bytes, size_t size, uint64_t address,
                    struct hl_x86_outline *outline)
{
    ZydisDecoder decoder = make_decoder();
    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &instruction)))
        return false;
    *outline = outline_of(&instruction, address);
    return true;
}

static enum hl_x86_register register_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64: {
        unsigned number = ZydisRegisterGetLargestEnclosing(MODE, name) - ZYDIS_REGISTER_RAX;
        return number < HL_X86_IP ? (enum hl_x86_register)number : HL_X86_NO_REGISTER;
    }
    case ZYDIS_REGCLASS_IP:
        return HL_X86_IP;
    case ZYDIS_REGCLASS_FLAGS:
        return HL_X86_FLAGS;
    default:
        return HL_X86_NO_REGISTER;
    }
}

static struct hl_x86_operand operand_of(const ZydisDecodedOperand *operand)
{
    struct hl_x86_operand result = {.kind = HL_X86_IS_OTHER, .bits = operand->size};
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        result.kind = HL_X86_IS_MEMORY;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.kind = HL_X86_IS_CONSTANT;
        result.constant = operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        ZydisRegister name = operand->reg.value;
        bool is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
        result.number = register_of(name);
        if (result.number < HL_X86_IP && !is_high_byte)
            result.kind = HL_X86_IS_REGISTER;
    }
    return result;
}

static enum hl_x86_operation operation_of(ZydisMnemonic mnemonic)
{
    static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
        [ZYDIS_MNEMONIC_NOP] = HL_X86_NOTHING,
        [ZYDIS_MNEMONIC_MOV] = HL_X86_MOVE,
        [ZYDIS_MNEMONIC_MOVZX] = HL_X86_MOVE,
        [ZYDIS_MNEMONIC_MOVSX] = HL_X86_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_MOVSXD] = HL_X86_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_CDQE] = HL_X86_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_LEA] = HL_X86_ADDRESS_OF,
        [ZYDIS_MNEMONIC_ADD] = HL_X86_ADD,
        [ZYDIS_MNEMONIC_INC] = HL_X86_ADD,
        [ZYDIS_MNEMONIC_SUB] = HL_X86_SUBTRACT,
        [ZYDIS_MNEMONIC_DEC] = HL_X86_SUBTRACT,
        [ZYDIS_MNEMONIC_IMUL] = HL_X86_MULTIPLY,
        [ZYDIS_MNEMONIC_AND] = HL_X86_AND,
        [ZYDIS_MNEMONIC_OR] = HL_X86_OR,
        [ZYDIS_MNEMONIC_XOR] = HL_X86_XOR,
        [ZYDIS_MNEMONIC_SHL] = HL_X86_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHLX] = HL_X86_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHR] = HL_X86_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SHRX] = HL_X86_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SAR] = HL_X86_SHIFT_RIGHT_SIGNED,
        [ZYDIS_MNEMONIC_SARX] = HL_X86_SHIFT_RIGHT_SIGNED,
    };
    return (enum hl_x86_operation)operations[mnemonic];
}

static void read_operation(const struct decoded *decoded, struct hl_x86_instruction *instruction)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    unsigned visible = decoded->instruction.operand_count_visible;
    instruction->operation = operation_of(decoded->instruction.mnemonic);
    if (instruction->operation == HL_X86_MULTIPLY && visible == 1)
        instruction->operation = HL_X86_OTHER; /* its result takes two registers */
    if (instruction->operation <= HL_X86_NOTHING)
        return;

    instruction->result = operand_of(&operands[0]);
    if (instruction->operation <= HL_X86_ADDRESS_OF) {
        instruction->left = operand_of(&operands[1]);
    } else if (visible == 1) {
        instruction->left = instruction->result;
        instruction->right = (struct hl_x86_operand){.kind = HL_X86_IS_CONSTANT, .constant = 1};
    } else {
        instruction->left = operand_of(&operands[visible - 2]);
        instruction->right = operand_of(&operands[visible - 1]);
    }
}

static enum hl_x86_effort effort_of(ZydisMnemonic mnemonic,
                                    const struct hl_x86_instruction *instruction)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_NOP:
        return HL_X86_LOOP_CONTROL;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return instruction->right.kind == HL_X86_IS_CONSTANT ? HL_X86_LOOP_CONTROL
                                                             : HL_X86_ONE_CYCLE;
    case ZYDIS_MNEMONIC_PADDD:
    case ZYDIS_MNEMONIC_PADDQ:
    case ZYDIS_MNEMONIC_VPADDD:
    case ZYDIS_MNEMONIC_VPADDQ:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_VPXOR:
        return HL_X86_ONE_CYCLE;
    default:
        return instruction->operation == HL_X86_OTHER || instruction->operation == HL_X86_MULTIPLY
                   ? HL_X86_MAY_BE_SLOW
                   : HL_X86_ONE_CYCLE;
    }
}

static bool is_incalculable(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        /* A bit number in a register can reach far beyond the operand. */
        return decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    case ZYDIS_MNEMONIC_XLAT:
    case ZYDIS_MNEMONIC_ENTER:
        return true;
    default:
        return operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB ||
               operand->mem.type == ZYDIS_MEMOP_TYPE_MIB ||
               operand->mem.segment == ZYDIS_REGISTER_GS;
    }
}

static uint8_t op_of(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    if (category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1)
        return HL_OP_PREFETCH;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
        decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        return 0;
    return (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? HL_OP_LOAD : 0) |
           (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? HL_OP_STORE : 0);
}

static struct hl_x86_access access_of(const struct decoded *decoded,
                                      const ZydisDecodedOperand *operand, uint64_t address)
{
    unsigned size = operand->size / 8U;
    bool implicit = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    struct hl_x86_access access = {
        .op = op_of(decoded, operand),
        .size = (uint8_t)(size <= UINT8_MAX ? size : 0),
        .memory.displacement = operand->mem.disp.value,
        .memory.base = register_of(operand->mem.base),
        .memory.index = register_of(operand->mem.index),
        .memory.scale = operand->mem.scale,
        .memory.is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS,
        .memory.narrow = decoded->instruction.address_width == 32,
        .memory.incalculable = is_incalculable(decoded, operand),
    };
    if (access.memory.base == HL_X86_IP)
        access.memory.displacement =
            (int64_t)(address + decoded->instruction.length + (uint64_t)operand->mem.disp.value);
    /* A push stores below the stack pointer; a pop to memory uses the new one. */
    if (access.memory.base == HL_X86_SP && implicit && access.op == HL_OP_STORE)
        access.memory.displacement -= size;
    if (access.memory.base == HL_X86_SP && !implicit &&
        decoded->instruction.meta.category == ZYDIS_CATEGORY_POP)
        access.memory.displacement += size;
    return access;
}

static void read_operands(const struct decoded *decoded, struct hl_x86_instruction *instruction)
{
    bool has_access = false;
    for (unsigned i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            instruction->written |= HL_X86_BIT(register_of(operand->reg.value));
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;

        /* The operand that is spelled out comes first, and the stack seldom stalls. */
        struct hl_x86_access access = access_of(decoded, operand, instruction->address);
        if (!has_access)
            instruction->access = access;
        else if (instruction->is_string)
            instruction->second_access = access;
        if (instruction->is_string)
            instruction->written |= HL_X86_BIT(access.memory.base);
        has_access = true;
    }
    /* Zydis describes the instruction, not what the kernel returns. */
    if (decoded->instruction.meta.category == ZYDIS_CATEGORY_SYSCALL ||
        decoded->instruction.meta.category == ZYDIS_CATEGORY_INTERRUPT)
        instruction->written |= HL_X86_BIT(HL_X86_AX);
}

static void set_copy(struct hl_x86_instruction *instruction, enum hl_x86_register from,
                     enum hl_x86_register to, uint64_t offset)
{
    instruction->copy.from = from;
    instruction->copy.to = to;
    instruction->copy.offset = (int64_t)offset;
}

static void read_stack_copy(const struct decoded *decoded, struct hl_x86_instruction *instruction)
{
    uint64_t size = decoded->instruction.operand_width / 8U;
    struct hl_x86_operand first = operand_of(&decoded->operands[0]);
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSH)
        set_copy(instruction, HL_X86_SP, HL_X86_SP, -size);
    else if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_LEAVE)
        set_copy(instruction, HL_X86_BP, HL_X86_SP, size);
    else if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_POP && first.number != HL_X86_SP)
        set_copy(instruction, HL_X86_SP, HL_X86_SP, size);
}

static void read_arithmetic_copy(struct hl_x86_instruction *instruction)
{
    const struct hl_x86_memory *memory = &instruction->access.memory;
    enum hl_x86_register to = instruction->result.number;
    bool by_constant = instruction->right.kind == HL_X86_IS_CONSTANT;
    if (instruction->operation == HL_X86_MOVE && hl_x86_is_whole_register(&instruction->left))
        set_copy(instruction, instruction->left.number, to, 0);
    else if (instruction->operation == HL_X86_ADD && by_constant)
        set_copy(instruction, to, to, instruction->right.constant);
    else if (instruction->operation == HL_X86_SUBTRACT && by_constant)
        set_copy(instruction, to, to, -instruction->right.constant);
    else if (instruction->operation == HL_X86_ADDRESS_OF && memory->base < HL_X86_IP &&
             memory->index == HL_X86_NO_REGISTER && !memory->narrow)
        set_copy(instruction, memory->base, to, (uint64_t)memory->displacement);
}

bool hl_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_x86_instruction *instruction)
{
    ZydisDecoder decoder = make_decoder();
    struct decoded decoded = {0};
    const ZydisDecodedInstruction *zydis = &decoded.instruction;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction, decoded.operands)))
        return false;

    *instruction = (struct hl_x86_instruction){
        .address = address,
        .outline = outline_of(zydis, address),
        .copy = {HL_X86_NO_REGISTER, HL_X86_NO_REGISTER, 0},
        .is_string = zydis->meta.category == ZYDIS_CATEGORY_STRINGOP,
        .locked =
            zydis->attributes & ZYDIS_ATTRIB_HAS_LOCK || zydis->mnemonic == ZYDIS_MNEMONIC_XCHG,
    };
    instruction->repeated = instruction->is_string && zydis->attributes & ANY_REPEAT;
    read_operands(&decoded, instruction);
    read_operation(&decoded, instruction);
    instruction->effort = effort_of(zydis->mnemonic, instruction);
    if (hl_x86_is_whole_register(&instruction->result))
        read_arithmetic_copy(instruction);
    else
        read_stack_copy(&decoded, instruction);
    return true;
}

#else

bool hl_x86_can_decode(void)
{
    return false;
}

bool hl_x86_outline(const uint8_t *bytes, size_t size, uint64_t address,
                    struct hl_x86_outline *outline)
{
    (void)bytes, (void)size, (void)address, (void)outline;
    return false;
}

bool hl_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_x86_instruction *instruction)
{
    (void)bytes, (void)size, (void)address, (void)instruction;
    return false;
}

#endif
