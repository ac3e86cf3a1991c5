#include "code/aarch64/aarch64.h"

#include <elf.h>

#include "base/cursor.h"
#include "code/aarch64/arithmetic.h"
#include "code/aarch64/control.h"
#include "code/aarch64/fields.h"
#include "code/aarch64/format.h"
#include "code/aarch64/immediate.h"
#include "code/aarch64/sve.h"
#include "code/aarch64/transfer.h"
#include "code/aarch64/vector.h"

/* Instructions are little-endian whatever the data is. */
static uint32_t word_at(const uint8_t *bytes)
{
    return hl_load_u32(bytes, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

/* Any word is taken for an instruction, so that data amid the code does not hide what follows. */
static bool decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_instruction *instruction)
{
    *instruction = hl_instruction_blank(address);
    instruction->outline.length = HL_A64_LENGTH;
    if (size < HL_A64_LENGTH)
        return false;
    uint32_t word = word_at(bytes);
    if ((word & 0x1c000000) == 0x10000000) {
        hl_a64_read_immediate(word, instruction);
    } else if ((word & 0x1c000000) == 0x14000000) {
        hl_a64_read_control(word, instruction);
    } else if ((word & 0x0a000000) == 0x08000000) {
        hl_a64_read_transfer(word, instruction);
    } else if ((word & 0x0e000000) == 0x0a000000) {
        hl_a64_read_arithmetic(word, instruction);
    } else if ((word & 0x0e000000) == 0x0e000000) {
        hl_a64_read_vector_operation(word, instruction);
    } else if ((word & 0x1e000000) == 0x04000000) {
        hl_a64_read_sve(word, instruction);
    } else if ((word & 0xfe000000) == 0xe0000000) { /* to or from a matrix of SME */
        instruction->access.op = hl_a64_bit(word, 21) ? HL_OP_STORE : HL_OP_LOAD;
        instruction->access.memory.incalculable = true;
    } else if (word >> 16 == 0) { /* udf */
        instruction->outline.flow = HL_FLOW_TRAP;
    }
    return true;
}

static bool format(const uint8_t *bytes, size_t size, uint64_t address,
                   char text[HL_INSTRUCTION_TEXT_SIZE])
{
    struct hl_instruction instruction;
    if (!decode(bytes, size, address, &instruction))
        return false;
    hl_a64_format(word_at(bytes), &instruction, text);
    return true;
}

static bool outline(const uint8_t *bytes, size_t size, uint64_t address, struct hl_outline *result)
{
    struct hl_instruction instruction;
    bool done = decode(bytes, size, address, &instruction);
    *result = instruction.outline;
    return done;
}

static size_t find_call(const uint8_t *bytes, size_t size, uint64_t address, uint64_t callee)
{
    const uint32_t call = 0x94000000, distance = 0x03ffffff; /* bl */
    for (size_t at = 0; at + HL_A64_LENGTH <= size; at += HL_A64_LENGTH) {
        if (word_at(bytes + at) == (call | ((callee - (address + at)) / HL_A64_LENGTH & distance)))
            return at;
    }
    return size;
}

static const struct hl_signal_return signal_return = {
    .code = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4}, /* mov x8, #139; svc #0 */
    /* After the siginfo_t, the head of the ucontext_t and the address of the fault. */
    .saved_registers = 128 + 176 + 8,
};

/* perf has DWARF's numbers, and no flags. */
static const struct hl_sampled_registers sampled = {
    .mask = HL_ALL_GENERAL_REGISTERS | HL_REGISTER_BIT(HL_REGISTER_IP),
    .registers = HL_ALL_GENERAL_REGISTERS | HL_REGISTER_BIT(HL_REGISTER_IP),
    .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                     17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
    .link_register = HL_AARCH64_LINK,
    .signs_return_addresses = true,
    .address_tag = UINT64_C(0xff) << 56,
    .signal_return = &signal_return,
};

const struct hl_architecture hl_aarch64 = {
    .machine = EM_AARCH64,
    .stack_pointer = HL_AARCH64_SP,
    .frame_pointer = HL_AARCH64_FRAME,
    .result = 0,
    .second_result = 1,
    .result_address = 8,
    .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
    .argument_count = 8,
    .preserved = 0xbff80000, /* x19 to x29, and the stack pointer */
    .thread_header_size = 16,
    .builds_constants = true,
    .find_call = find_call,
    .outline = outline,
    .decode = decode,
    .format = format,
    .sampled = &sampled,
};
