#include "code/x86_64/x86_64.h"

#include <elf.h>
#include <string.h>

#include "base/cursor.h"
#include "code/x86_64/decode.h"

enum { CARRY = 0, PARITY = 2, ZERO = 6, SIGN = 7, DIRECTION = 10, OVERFLOW = 11, RESUME = 16 };

static bool condition_holds(enum hl_condition condition, uint64_t flags)
{
    bool carry = flags >> CARRY & 1;
    bool parity = flags >> PARITY & 1;
    bool zero = flags >> ZERO & 1;
    bool sign = flags >> SIGN & 1;
    bool overflow = flags >> OVERFLOW & 1;
    bool less = sign != overflow;

    const bool even[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return condition >= HL_UNCONDITIONAL || even[condition / 2] != (condition % 2 == 1);
}

static const struct hl_sampled_registers sampled = {
    .mask = 0xff03ff,
    .registers = 0xffff | HL_REGISTER_BIT(HL_REGISTER_IP) | HL_REGISTER_BIT(HL_REGISTER_FLAGS),
    .perf_numbers = {[HL_X86_AX] = 0,
                     [HL_X86_BX] = 1,
                     [HL_X86_CX] = 2,
                     [HL_X86_DX] = 3,
                     [HL_X86_SI] = 4,
                     [HL_X86_DI] = 5,
                     [HL_X86_BP] = 6,
                     [HL_X86_SP] = 7,
                     [HL_REGISTER_IP] = 8,
                     [HL_REGISTER_FLAGS] = 9,
                     [HL_X86_R8] = 16,
                     [HL_X86_R9] = 17,
                     [HL_X86_R10] = 18,
                     [HL_X86_R11] = 19,
                     [HL_X86_R12] = 20,
                     [HL_X86_R13] = 21,
                     [HL_X86_R14] = 22,
                     [HL_X86_R15] = 23},
    .link_register = HL_NO_REGISTER,
    .stops_after_access = true,
    .condition_holds = condition_holds,
    .repeat_count = HL_X86_CX,
    .direction_flag = DIRECTION,
    .resume_flag = RESUME,
};

static size_t find_call(const uint8_t *bytes, size_t size, uint64_t address, uint64_t callee)
{
    enum { CALL = 0xe8, LENGTH = 5 };
    for (size_t at = 0; at + LENGTH <= size; at++) {
        const uint8_t *call = memchr(bytes + at, CALL, size - LENGTH + 1 - at);
        if (!call)
            break;
        at = (size_t)(call - bytes);
        uint32_t distance = hl_load_u32(call + 1, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
        if (distance == (uint32_t)(callee - (address + at + LENGTH)))
            return at;
    }
    return size;
}

const struct hl_architecture hl_x86_64 = {
    .machine = EM_X86_64,
    .stack_pointer = HL_X86_SP,
    .frame_pointer = HL_X86_BP,
    .result = HL_X86_AX,
    .second_result = HL_X86_DX,
    .pushed_by_call = sizeof(uint64_t),
    .result_address = HL_X86_DI,
    .arguments = {HL_X86_DI, HL_X86_SI, HL_X86_DX, HL_X86_CX, HL_X86_R8, HL_X86_R9},
    .argument_count = 6,
    .preserved = HL_REGISTER_BIT(HL_X86_BX) | HL_REGISTER_BIT(HL_X86_BP) |
                 HL_REGISTER_BIT(HL_X86_SP) | HL_REGISTER_BIT(HL_X86_R12) |
                 HL_REGISTER_BIT(HL_X86_R13) | HL_REGISTER_BIT(HL_X86_R14) |
                 HL_REGISTER_BIT(HL_X86_R15),
    .find_call = find_call,
    .decoder_library = "Zydis 4 (libzydis-dev)",
#ifdef HL_HAVE_ZYDIS
    .outline = hl_x86_outline,
    .decode = hl_x86_decode,
    .format = hl_x86_format,
#endif
    .sampled = &sampled,
};
