#include "code/aarch64/atomic.h"

#include "code/aarch64/access.h"
#include "code/aarch64/fields.h"

static unsigned bytes_of(uint32_t word)
{
    return 1U << hl_a64_field(word, 30, 2);
}

static void read_move(uint32_t word, struct hl_instruction *instruction, unsigned op, bool is_pair)
{
    unsigned bytes = bytes_of(word), bits = bytes == 8 ? 64 : 32;
    hl_a64_access(word, instruction, op, bytes << is_pair);
    if (is_pair)
        instruction->paired = hl_a64_register_or_zero(word, HL_A64_RT2, bits);
    hl_a64_move(instruction, hl_a64_register_or_zero(word, HL_A64_RT, bits), bytes, false);
}

static void read_update(uint32_t word, struct hl_instruction *instruction, unsigned bytes)
{
    hl_a64_access(word, instruction, HL_OP_LOAD | HL_OP_STORE, bytes);
    instruction->locked = true;
}

static hl_register_set with_next(hl_register_set even)
{
    return (even | even << 1) & (HL_REGISTER_BIT(HL_AARCH64_SP) - 1);
}

void hl_a64_read_exclusive(uint32_t word, struct hl_instruction *instruction)
{
    bool is_exclusive = !hl_a64_bit(word, 23), is_load = hl_a64_bit(word, 22);
    bool is_double = hl_a64_bit(word, 21);
    hl_register_set compared = hl_a64_named(word, HL_A64_RS), data = hl_a64_named(word, HL_A64_RT);
    if (is_double && !is_exclusive) { /* cas */
        read_update(word, instruction, bytes_of(word));
        instruction->read |= compared | data;
        instruction->written = compared;
    } else if (is_double && !hl_a64_bit(word, 31)) { /* casp */
        read_update(word, instruction, 8 * bytes_of(word));
        instruction->read |= with_next(compared) | with_next(data);
        instruction->written = with_next(compared);
    } else {
        read_move(word, instruction, is_load ? HL_OP_LOAD : HL_OP_STORE, is_double);
        instruction->locked = is_exclusive;
        /* A store says in that register whether it succeeded. */
        instruction->written |= is_exclusive && !is_load ? compared : 0;
    }
}

void hl_a64_read_atomic(uint32_t word, struct hl_instruction *instruction)
{
    enum { SWP = 8, LDAPR = 12 };
    unsigned opcode = hl_a64_field(word, 12, 4);
    if (opcode == LDAPR) {
        read_move(word, instruction, HL_OP_LOAD, false);
    } else if (opcode <= SWP) {
        read_update(word, instruction, bytes_of(word));
        instruction->read |= hl_a64_named(word, HL_A64_RS);
        instruction->written = hl_a64_named(word, HL_A64_RT);
    } else {
        hl_a64_unknown_access(word, instruction);
    }
}
