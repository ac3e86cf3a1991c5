#if defined(HL_HAVE_ZYDIS) && defined(__x86_64__)

#include "truth.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

static void fill_context(ZydisRegisterContext *context, const struct user_regs_struct *from)
{
    const uint64_t values[] = {from->rax, from->rcx, from->rdx, from->rbx, from->rsp, from->rbp,
                               from->rsi, from->rdi, from->r8,  from->r9,  from->r10, from->r11,
                               from->r12, from->r13, from->r14, from->r15};
    for (unsigned i = 0; i < 16; i++) {
        context->values[ZYDIS_REGISTER_RAX + i] = values[i];
        context->values[ZYDIS_REGISTER_EAX + i] = (uint32_t)values[i];
    }
}

static bool is_fence(const ZydisDisassembledInstruction *decoded)
{
    return decoded->info.attributes & ZYDIS_ATTRIB_HAS_LOCK &&
           decoded->operands[0].mem.base == ZYDIS_REGISTER_RSP &&
           decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           decoded->operands[1].imm.value.u == 0;
}

struct truth truth_of(const void *code, size_t size, const struct user_regs_struct *registers)
{
    struct truth truth = {.ip = registers->rip};
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(
            ZydisDisassembleATT(ZYDIS_MACHINE_MODE_LONG_64, registers->rip, code, size, &decoded)))
        return truth;
    snprintf(truth.text, sizeof(truth.text), "%s", decoded.text);
    truth.is_repeated = decoded.info.attributes &
                        (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    if (decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP ||
        decoded.info.mnemonic == ZYDIS_MNEMONIC_LEA || is_fence(&decoded))
        return truth;

    ZydisRegisterContext context = {{0}};
    fill_context(&context, registers);
    for (unsigned i = 0; i < decoded.info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        ZyanU64 address;
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            !ZYAN_SUCCESS(ZydisCalcAbsoluteAddressEx(&decoded.info, operand, registers->rip,
                                                     &context, &address)))
            continue;
        if (operand->mem.segment == ZYDIS_REGISTER_FS)
            address += registers->fs_base;
        if (decoded.info.mnemonic == ZYDIS_MNEMONIC_PUSH && i > 0)
            address -= operand->size / 8U;
        truth.addresses[truth.count++] = address;
    }
    return truth;
}

bool truth_has(const struct truth *truth, uint64_t address)
{
    for (size_t i = 0; i < truth->count; i++) {
        if (truth->addresses[i] == address)
            return true;
    }
    return false;
}

#endif
