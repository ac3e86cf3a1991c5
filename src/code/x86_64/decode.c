#include "code/x86_64/decode.h"

#ifdef HL_HAVE_ZYDIS

#include <Zydis/Zydis.h>

#include "base/compiler.h"
#include "code/x86_64/registers.h"

#define MODE ZYDIS_MACHINE_MODE_LONG_64
#define ANY_REPEAT (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static ZydisDecoder make_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, MODE, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static enum hl_flow flow_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return instruction->raw.imm[0].is_relative ? HL_FLOW_BRANCH : HL_FLOW_NEXT;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return instruction->raw.imm[0].is_relative ? HL_FLOW_JUMP : HL_FLOW_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return HL_FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return HL_FLOW_RETURN;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_INT3 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_HLT
                   ? HL_FLOW_TRAP
                   : HL_FLOW_NEXT;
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

static struct hl_outline outline_of(const ZydisDecodedInstruction *instruction, uint64_t address)
{
    struct hl_outline outline = {
        .length = instruction->length,
        .condition = HL_UNCONDITIONAL,
        .flow = flow_of(instruction),
        .table = table_of(instruction, address),
    };
    if (instruction->raw.imm[0].is_relative)
        outline.target = address + instruction->length + instruction->raw.imm[0].value.u;
    /* Jumps on the flags are 70 to 7f and 0f 80 to 0f 8f, in the order of enum hl_condition. */
    unsigned row = instruction->opcode >> 4;
    if (outline.flow == HL_FLOW_BRANCH)
        outline.condition = row == 7 || row == 8 ? instruction->opcode & 15 : HL_UNKNOWN_CONDITION;
    return outline;
}

bool hl_x86_outline(const uint8_t *bytes, size_t size, uint64_t address, struct hl_outline *outline)
{
    ZydisDecoder decoder = make_decoder();
    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &instruction)))
        return false;
    *outline = outline_of(&instruction, address);
    return true;
}

static uint8_t register_of(ZydisRegister name)
{
    static const uint8_t numbers[] = {
        HL_X86_AX,  HL_X86_CX,  HL_X86_DX,  HL_X86_BX,  HL_X86_SP,  HL_X86_BP,
        HL_X86_SI,  HL_X86_DI,  HL_X86_R8,  HL_X86_R9,  HL_X86_R10, HL_X86_R11,
        HL_X86_R12, HL_X86_R13, HL_X86_R14, HL_X86_R15,
    };
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64: {
        unsigned number = ZydisRegisterGetLargestEnclosing(MODE, name) - ZYDIS_REGISTER_RAX;
        return number < HL_COUNT(numbers) ? numbers[number] : HL_NO_REGISTER;
    }
    case ZYDIS_REGCLASS_IP:
        return HL_REGISTER_IP;
    case ZYDIS_REGCLASS_FLAGS:
        return HL_REGISTER_FLAGS;
    default:
        return HL_NO_REGISTER;
    }
}

static struct hl_operand operand_of(const ZydisDecodedOperand *operand)
{
    struct hl_operand result = {.kind = HL_OPERAND_OTHER, .bits = operand->size};
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        result.kind = HL_OPERAND_MEMORY;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.kind = HL_OPERAND_CONSTANT;
        result.constant = operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        ZydisRegister name = operand->reg.value;
        bool is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
        result.number = register_of(name);
        if (result.number < HL_GENERAL_REGISTERS && !is_high_byte)
            result.kind = HL_OPERAND_REGISTER;
    }
    return result;
}

static enum hl_code_operation operation_of(const ZydisDecodedInstruction *instruction)
{
    static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
        [ZYDIS_MNEMONIC_NOP] = HL_CODE_NOTHING,
        [ZYDIS_MNEMONIC_ENDBR64] = HL_CODE_NOTHING,
        [ZYDIS_MNEMONIC_MOV] = HL_CODE_MOVE,
        [ZYDIS_MNEMONIC_MOVZX] = HL_CODE_MOVE,
        [ZYDIS_MNEMONIC_MOVSX] = HL_CODE_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_MOVSXD] = HL_CODE_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_CDQE] = HL_CODE_MOVE_SIGNED,
        [ZYDIS_MNEMONIC_LEA] = HL_CODE_ADDRESS_OF,
        [ZYDIS_MNEMONIC_ADD] = HL_CODE_ADD,
        [ZYDIS_MNEMONIC_INC] = HL_CODE_ADD,
        [ZYDIS_MNEMONIC_SUB] = HL_CODE_SUBTRACT,
        [ZYDIS_MNEMONIC_DEC] = HL_CODE_SUBTRACT,
        [ZYDIS_MNEMONIC_IMUL] = HL_CODE_MULTIPLY,
        [ZYDIS_MNEMONIC_AND] = HL_CODE_AND,
        [ZYDIS_MNEMONIC_OR] = HL_CODE_OR,
        [ZYDIS_MNEMONIC_XOR] = HL_CODE_XOR,
        [ZYDIS_MNEMONIC_SHL] = HL_CODE_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHLX] = HL_CODE_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHR] = HL_CODE_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SHRX] = HL_CODE_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SAR] = HL_CODE_SHIFT_RIGHT_SIGNED,
        [ZYDIS_MNEMONIC_SARX] = HL_CODE_SHIFT_RIGHT_SIGNED,
        [ZYDIS_MNEMONIC_XCHG] = HL_CODE_EXCHANGE,
        [ZYDIS_MNEMONIC_CMP] = HL_CODE_COMPARE,
    };
    return instruction->meta.category == ZYDIS_CATEGORY_CMOV
               ? HL_CODE_SELECT
               : (enum hl_code_operation)operations[instruction->mnemonic];
}

static void read_operation(const struct decoded *decoded, struct hl_instruction *instruction)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    unsigned visible = decoded->instruction.operand_count_visible;
    instruction->operation = operation_of(&decoded->instruction);
    if (instruction->operation == HL_CODE_MULTIPLY && visible == 1)
        instruction->operation = HL_CODE_OTHER; /* its result takes two registers */
    if (instruction->outline.flow == HL_FLOW_INDIRECT_JUMP ||
        (instruction->outline.flow == HL_FLOW_CALL && !instruction->outline.target))
        instruction->left = operand_of(&operands[0]);
    if (instruction->operation <= HL_CODE_NOTHING)
        return;

    if (instruction->operation != HL_CODE_COMPARE)
        instruction->result = operand_of(&operands[0]);
    if (instruction->operation <= HL_CODE_ADDRESS_OF) {
        instruction->left = operand_of(&operands[1]);
    } else if (visible == 1) {
        instruction->left = instruction->result;
        instruction->right = (struct hl_operand){.kind = HL_OPERAND_CONSTANT, .constant = 1};
    } else {
        instruction->left = operand_of(&operands[visible - 2]);
        instruction->right = operand_of(&operands[visible - 1]);
    }
}

/* An AND without a result. Of a register with itself, it is a comparison with zero. */
static void read_test(const struct decoded *decoded, struct hl_instruction *instruction)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    if (decoded->instruction.mnemonic != ZYDIS_MNEMONIC_TEST)
        return;
    bool is_with_itself = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          operands[1].type == operands[0].type &&
                          operands[1].reg.value == operands[0].reg.value;
    instruction->operation = is_with_itself ? HL_CODE_COMPARE : HL_CODE_AND;
    instruction->left = operand_of(&operands[0]);
    instruction->right = is_with_itself ? (struct hl_operand){.kind = HL_OPERAND_CONSTANT}
                                        : operand_of(&operands[1]);
}

static enum hl_instruction_cost cost_of(ZydisMnemonic mnemonic,
                                        const struct hl_instruction *instruction)
{
    if (instruction->outline.flow == HL_FLOW_BRANCH || instruction->outline.flow == HL_FLOW_JUMP)
        return HL_COST_LOOP_CONTROL;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_NOP:
        return HL_COST_LOOP_CONTROL;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return instruction->right.kind == HL_OPERAND_CONSTANT ? HL_COST_LOOP_CONTROL
                                                              : HL_COST_ONE_CYCLE;
    case ZYDIS_MNEMONIC_PADDD:
    case ZYDIS_MNEMONIC_PADDQ:
    case ZYDIS_MNEMONIC_VPADDD:
    case ZYDIS_MNEMONIC_VPADDQ:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_VPXOR:
        return HL_COST_ONE_CYCLE;
    default:
        return instruction->operation == HL_CODE_OTHER ||
                       instruction->operation == HL_CODE_MULTIPLY ||
                       instruction->operation >= HL_CODE_SELECT
                   ? HL_COST_MAY_BE_SLOW
                   : HL_COST_ONE_CYCLE;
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

static struct hl_memory_access access_of(const struct decoded *decoded,
                                         const ZydisDecodedOperand *operand, uint64_t address)
{
    unsigned size = operand->size / 8U;
    bool implicit = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    struct hl_memory_access access = {
        .op = op_of(decoded, operand),
        .size = (uint8_t)(size <= UINT8_MAX ? size : 0),
        .is_implicit = implicit,
        .memory.displacement = operand->mem.disp.value,
        .memory.base = register_of(operand->mem.base),
        .memory.index = register_of(operand->mem.index),
        .memory.scale = operand->mem.scale,
        .memory.is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS,
        .memory.narrow = decoded->instruction.address_width == 32,
        .memory.incalculable = is_incalculable(decoded, operand),
    };
    if (access.memory.base == HL_REGISTER_IP)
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

static void note_register(const ZydisDecodedOperand *operand, struct hl_instruction *instruction)
{
    hl_register_set bit = HL_REGISTER_BIT(register_of(operand->reg.value));
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        instruction->read |= bit;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        instruction->written |= bit;
}

static void read_operands(const struct decoded *decoded, struct hl_instruction *instruction)
{
    bool has_access = false;
    for (unsigned i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            note_register(operand, instruction);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;

        /* The operand that is spelled out comes first, and the stack seldom stalls. */
        struct hl_memory_access access = access_of(decoded, operand, instruction->address);
        instruction->read |=
            HL_REGISTER_BIT(access.memory.base) | HL_REGISTER_BIT(access.memory.index);
        if (!has_access)
            instruction->access = access;
        else if (instruction->is_string)
            instruction->second_access = access;
        if (instruction->is_string)
            instruction->written |= HL_REGISTER_BIT(access.memory.base);
        has_access = true;
    }
    /* Zydis describes the instruction, not what the kernel returns. */
    if (decoded->instruction.meta.category == ZYDIS_CATEGORY_SYSCALL ||
        decoded->instruction.meta.category == ZYDIS_CATEGORY_INTERRUPT)
        instruction->written |= HL_REGISTER_BIT(HL_X86_AX);
    instruction->read &= ~HL_REGISTER_BIT(HL_NO_REGISTER);
    instruction->written &= ~HL_REGISTER_BIT(HL_NO_REGISTER);
}

static void step_stack(struct hl_instruction *instruction, uint8_t from, int64_t offset)
{
    instruction->copy.from = from;
    instruction->copy.to = HL_X86_SP;
    instruction->copy.offset = offset;
}

static void set_move(struct hl_instruction *instruction, struct hl_operand to,
                     struct hl_operand from)
{
    if (to.kind == from.kind)
        return; /* `access` describes only one of two places in memory */
    instruction->operation = HL_CODE_MOVE;
    instruction->result = to;
    instruction->left = from;
}

static void read_stack_operation(const struct decoded *decoded, struct hl_instruction *instruction)
{
    uint16_t bits = decoded->instruction.operand_width;
    struct hl_operand first = operand_of(&decoded->operands[0]);
    struct hl_operand stack = {.kind = HL_OPERAND_MEMORY, .bits = bits};
    struct hl_operand frame_pointer = {HL_OPERAND_REGISTER, HL_X86_BP, bits};
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSH) {
        set_move(instruction, stack, first);
        step_stack(instruction, HL_X86_SP, -bits / 8);
    } else if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        set_move(instruction, frame_pointer, stack);
        step_stack(instruction, HL_X86_BP, bits / 8);
    } else if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_POP && first.number != HL_X86_SP) {
        set_move(instruction, first, stack);
        step_stack(instruction, HL_X86_SP, bits / 8);
    }
}

/* Compilers prefer a locked update of the stack that changes nothing, since it is quicker. */
static bool is_fence(ZydisMnemonic mnemonic, const struct hl_instruction *instruction)
{
    if (mnemonic == ZYDIS_MNEMONIC_MFENCE || mnemonic == ZYDIS_MNEMONIC_SFENCE)
        return true;
    return (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_OR) &&
           instruction->locked && instruction->access.memory.base == HL_X86_SP &&
           instruction->right.kind == HL_OPERAND_CONSTANT && instruction->right.constant == 0;
}

bool hl_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_instruction *instruction)
{
    ZydisDecoder decoder = make_decoder();
    struct decoded decoded = {0};
    const ZydisDecodedInstruction *zydis = &decoded.instruction;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction, decoded.operands)))
        return false;

    *instruction = hl_instruction_blank(address);
    instruction->outline = outline_of(zydis, address);
    instruction->is_string = zydis->meta.category == ZYDIS_CATEGORY_STRINGOP;
    instruction->locked =
        zydis->attributes & ZYDIS_ATTRIB_HAS_LOCK || zydis->mnemonic == ZYDIS_MNEMONIC_XCHG;
    instruction->repeated = instruction->is_string && zydis->attributes & ANY_REPEAT;
    read_operands(&decoded, instruction);
    read_operation(&decoded, instruction);
    read_test(&decoded, instruction);
    instruction->cost = cost_of(zydis->mnemonic, instruction);
    instruction->is_fence = is_fence(zydis->mnemonic, instruction);
    hl_instruction_find_copy(instruction);
    read_stack_operation(&decoded, instruction);
    return true;
}

bool hl_x86_format(const uint8_t *bytes, size_t size, uint64_t address,
                   char text[HL_INSTRUCTION_TEXT_SIZE])
{
    ZydisDecoder decoder = make_decoder();
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    static const ZydisFormatterProperty paddings[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (size_t i = 0; i < HL_COUNT(paddings); i++)
        ZydisFormatterSetProperty(&formatter, paddings[i], ZYDIS_PADDING_DISABLED);

    struct decoded decoded;
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction,
                                               decoded.operands)) &&
           ZYAN_SUCCESS(
               ZydisFormatterFormatInstruction(&formatter, &decoded.instruction, decoded.operands,
                                               decoded.instruction.operand_count_visible, text,
                                               HL_INSTRUCTION_TEXT_SIZE, address, NULL));
}

#endif
