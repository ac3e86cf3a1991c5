#include "code/aarch64/transfer.h"

#include "code/aarch64/fields.h"

enum { POST_INDEX = 1, PRE_INDEX = 3 };

static void add_offset(struct hl_instruction *instruction, int64_t offset, unsigned mode)
{
    struct hl_memory_operand *memory = &instruction->access.memory;
    memory->displacement = mode == POST_INDEX ? 0 : offset;
    if (mode != POST_INDEX && mode != PRE_INDEX)
        return;
    instruction->copy.from = instruction->copy.to = memory->base;
    instruction->copy.offset = offset;
    instruction->written |= HL_REGISTER_BIT(memory->base);
}

static void set_move(struct hl_instruction *instruction, struct hl_operand value, unsigned bytes,
                     bool is_signed)
{
    struct hl_operand memory = {.kind = HL_OPERAND_MEMORY, .bits = (uint16_t)(8 * bytes)};
    hl_register_set registers = hl_a64_set_of(value) | hl_a64_set_of(instruction->paired);
    bool is_load = instruction->access.op == HL_OP_LOAD;
    *(is_load ? &instruction->written : &instruction->read) |= registers;
    if (is_load && value.kind != HL_OPERAND_REGISTER)
        return;
    instruction->operation = is_signed ? HL_CODE_MOVE_SIGNED : HL_CODE_MOVE;
    instruction->result = is_load ? value : memory;
    instruction->left = is_load ? memory : value;
}

static void read_pair(uint32_t word, struct hl_instruction *instruction)
{
    unsigned kind = hl_a64_field(word, 30, 2);
    bool is_vector = hl_a64_field(word, 26, 1);
    unsigned bytes = 4U << (is_vector ? kind : kind / 2);
    instruction->access.op = hl_a64_field(word, 22, 1) ? HL_OP_LOAD : HL_OP_STORE;
    instruction->access.size = (uint8_t)(2 * bytes);
    add_offset(instruction, hl_a64_signed_field(word, 15, 7) * bytes, hl_a64_field(word, 23, 2));
    if (is_vector)
        return;
    unsigned bits = kind == 0 ? 32 : 64;
    instruction->paired = hl_a64_register_or_zero(word, 10, bits);
    set_move(instruction, hl_a64_register_or_zero(word, 0, bits), bytes, kind == 1);
}

static void read_index(uint32_t word, unsigned bytes, struct hl_instruction *instruction)
{
    struct hl_memory_operand *memory = &instruction->access.memory;
    struct hl_operand index = hl_a64_register_or_zero(word, 16, 64);
    if (index.kind != HL_OPERAND_REGISTER)
        return;
    memory->index = index.number;
    memory->scale = hl_a64_field(word, 12, 1) ? bytes : 1;
    if (!hl_a64_field(word, 13, 1))
        memory->extension = hl_a64_field(word, 15, 1) ? HL_INDEX_SIGNED_32 : HL_INDEX_UNSIGNED_32;
    instruction->read |= hl_a64_set_of(index);
}

static void read_single(uint32_t word, struct hl_instruction *instruction)
{
    unsigned opcode = hl_a64_field(word, 22, 2);
    bool is_vector = hl_a64_field(word, 26, 1);
    unsigned bytes = is_vector && opcode >= 2 ? 16 : 1U << hl_a64_field(word, 30, 2);
    if (hl_a64_field(word, 24, 1))
        instruction->access.memory.displacement = (int64_t)hl_a64_field(word, 10, 12) * bytes;
    else if (hl_a64_field(word, 21, 1))
        read_index(word, bytes, instruction);
    else
        add_offset(instruction, hl_a64_signed_field(word, 12, 9), hl_a64_field(word, 10, 2));

    instruction->access.size = (uint8_t)bytes;
    instruction->access.op = (is_vector ? opcode % 2 : opcode) ? HL_OP_LOAD : HL_OP_STORE;
    if (!is_vector && bytes == 8 && opcode == 2)
        instruction->access.op = HL_OP_PREFETCH;
    else if (!is_vector)
        set_move(instruction, hl_a64_register_or_zero(word, 0, bytes == 8 || opcode == 2 ? 64 : 32),
                 bytes, opcode >= 2);
}

void hl_a64_read_transfer(uint32_t word, struct hl_instruction *instruction)
{
    uint8_t base = (uint8_t)hl_a64_field(word, 5, 5);
    bool is_pair = (word & 0x38000000) == 0x28000000;
    bool is_atomic = (word & 0x01200000) == 0x00200000 && hl_a64_field(word, 10, 2) != 2;
    if (is_pair || ((word & 0x38000000) == 0x38000000 && !is_atomic)) {
        instruction->access.memory.base = base;
        instruction->read = HL_REGISTER_BIT(base);
        (is_pair ? read_pair : read_single)(word, instruction);
        return;
    }
    static const uint8_t fields[] = {0, 10, 16};
    for (size_t i = 0; i < sizeof(fields); i++)
        instruction->written |= hl_a64_set_of(hl_a64_register_or_zero(word, fields[i], 64));
    if ((word & 0xbe800000) == 0x0c800000) /* a vector structure with write-back */
        instruction->written |= HL_REGISTER_BIT(base);
}
