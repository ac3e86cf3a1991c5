#include "code/aarch64/transfer.h"

#include "code/aarch64/access.h"
#include "code/aarch64/atomic.h"
#include "code/aarch64/fields.h"
#include "code/aarch64/vector.h"

enum { TAG_GRANULE = 16 };

static void read_pair(uint32_t word, struct hl_instruction *instruction)
{
    unsigned kind = hl_a64_field(word, 30, 2);
    bool is_vector = hl_a64_bit(word, 26), is_load = hl_a64_bit(word, 22);
    bool is_signed = !is_vector && kind == 1 && is_load; /* ldpsw */
    bool sets_tag = !is_vector && kind == 1 && !is_load; /* stgp */
    unsigned bytes = is_vector ? 4U << kind : kind == 0 || is_signed ? 4 : 8;
    hl_a64_access(word, instruction, is_load ? HL_OP_LOAD : HL_OP_STORE, 2 * bytes);
    hl_a64_add_offset(instruction,
                      hl_a64_signed_field(word, 15, 7) * (sets_tag ? TAG_GRANULE : bytes),
                      hl_a64_field(word, 23, 2));
    if (is_vector)
        return;
    instruction->paired = hl_a64_register_or_zero(word, HL_A64_RT2, 8 * bytes);
    hl_a64_move(instruction, hl_a64_register_or_zero(word, HL_A64_RT, kind == 0 ? 32 : 64), bytes,
                is_signed);
}

/* All but the offset. Returns what offsets are scaled by. */
static unsigned read_single(uint32_t word, struct hl_instruction *instruction)
{
    unsigned opcode = hl_a64_field(word, 22, 2);
    bool is_vector = hl_a64_bit(word, 26);
    unsigned bytes = is_vector && opcode >= 2 ? 16 : 1U << hl_a64_field(word, 30, 2);
    if (!is_vector && bytes == 8 && opcode == 2) {
        hl_a64_access(word, instruction, HL_OP_PREFETCH, 0);
        return bytes;
    }
    hl_a64_access(word, instruction, (is_vector ? opcode % 2 : opcode) ? HL_OP_LOAD : HL_OP_STORE,
                  bytes);
    if (!is_vector)
        hl_a64_move(instruction,
                    hl_a64_register_or_zero(word, HL_A64_RT, bytes == 8 || opcode == 2 ? 64 : 32),
                    bytes, opcode >= 2);
    return bytes;
}

static void read_indexed(uint32_t word, struct hl_instruction *instruction)
{
    struct hl_memory_operand *memory = &instruction->access.memory;
    unsigned bytes = read_single(word, instruction);
    hl_a64_add_index(word, instruction, hl_a64_bit(word, 12) ? bytes : 1);
    if (memory->index != HL_NO_REGISTER && !hl_a64_bit(word, 13))
        memory->extension = hl_a64_bit(word, 15) ? HL_INDEX_SIGNED_32 : HL_INDEX_UNSIGNED_32;
}

static void read_literal(uint32_t word, struct hl_instruction *instruction)
{
    enum { WORD, DOUBLE_WORD, SIGNED_WORD, PREFETCH };
    unsigned kind = hl_a64_field(word, 30, 2);
    bool is_vector = hl_a64_bit(word, 26);
    struct hl_memory_access *access = &instruction->access;
    access->memory.base = HL_REGISTER_IP;
    access->memory.displacement =
        (int64_t)(instruction->address + (uint64_t)hl_a64_signed_field(word, 5, 19) * 4);
    access->op = kind == PREFETCH ? HL_OP_PREFETCH : HL_OP_LOAD;
    if (kind == PREFETCH)
        return;
    access->size = (uint8_t)(4U << (is_vector ? kind : kind % 2));
    if (!is_vector)
        hl_a64_move(instruction, hl_a64_register_or_zero(word, HL_A64_RT, kind == WORD ? 32 : 64),
                    access->size, kind == SIGNED_WORD);
}

/* ldraa and ldrab. The base holds a signature, which a write-back drops. */
static void read_authenticated(uint32_t word, struct hl_instruction *instruction)
{
    hl_a64_access(word, instruction, HL_OP_LOAD, 8);
    hl_a64_move(instruction, hl_a64_register_or_zero(word, HL_A64_RT, 64), 8, false);
    instruction->access.memory.incalculable = true;
    instruction->written |= hl_a64_bit(word, 11) ? hl_a64_named_or_stack(word, HL_A64_RN) : 0;
}

/* Of the instructions on allocation tags, only those that also clear touch the data. */
static void read_tags(uint32_t word, struct hl_instruction *instruction)
{
    unsigned opcode = hl_a64_field(word, 22, 2), indexing = hl_a64_field(word, 10, 2);
    bool is_load = indexing == 0 && opcode % 2, is_bulk = indexing == 0 && opcode == 0;
    unsigned cleared = indexing != 0 && opcode % 2 ? TAG_GRANULE << opcode / 2 : 0;
    hl_a64_access(word, instruction, cleared || is_bulk ? HL_OP_STORE : 0, cleared);
    hl_a64_add_offset(instruction, hl_a64_signed_field(word, 12, 9) * TAG_GRANULE, indexing);
    instruction->read |= (indexing ? hl_a64_named_or_stack : hl_a64_named)(word, HL_A64_RT);
    instruction->written |= is_load ? hl_a64_named(word, HL_A64_RT) : 0;
}

/* Each core chooses whether the registers of a copy or fill point at its start or at its end. */
static void read_block_operation(uint32_t word, struct hl_instruction *instruction)
{
    bool fills = hl_a64_field(word, 22, 2) == 3;
    hl_a64_unknown_access(word, instruction);
    instruction->access.op = fills ? HL_OP_STORE : HL_OP_LOAD | HL_OP_STORE;
    instruction->written = HL_A64_FLAGS | hl_a64_named(word, HL_A64_RD) |
                           hl_a64_named(word, HL_A64_RN) |
                           (fills ? 0 : hl_a64_named(word, HL_A64_RS));
}

void hl_a64_read_transfer(uint32_t word, struct hl_instruction *instruction)
{
    if ((word & 0x3b000000) == 0x39000000) {
        unsigned bytes = read_single(word, instruction);
        hl_a64_add_offset(instruction, (int64_t)hl_a64_field(word, 10, 12) * bytes, HL_A64_OFFSET);
    } else if ((word & 0x3b200000) == 0x38000000 || (word & 0x3f200c00) == 0x19000000) {
        read_single(word, instruction);
        hl_a64_add_offset(instruction, hl_a64_signed_field(word, 12, 9), hl_a64_field(word, 10, 2));
    } else if ((word & 0x3b200c00) == 0x38200800) {
        read_indexed(word, instruction);
    } else if ((word & 0x3a000000) == 0x28000000) {
        read_pair(word, instruction);
    } else if ((word & 0x3b000000) == 0x18000000) {
        read_literal(word, instruction);
    } else if ((word & 0x3f000000) == 0x08000000) {
        hl_a64_read_exclusive(word, instruction);
    } else if ((word & 0x3f200c00) == 0x38200000) {
        hl_a64_read_atomic(word, instruction);
    } else if ((word & 0xbe000000) == 0x0c000000) {
        hl_a64_read_structures(word, instruction);
    } else if ((word & 0xff200400) == 0xf8200400) {
        read_authenticated(word, instruction);
    } else if ((word & 0xff200000) == 0xd9200000) {
        read_tags(word, instruction);
    } else if ((word & 0x3b200c00) == 0x19000400) {
        read_block_operation(word, instruction);
    } else {
        hl_a64_unknown_access(word, instruction);
    }
}
