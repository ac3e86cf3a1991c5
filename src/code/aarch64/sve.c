#include "code/aarch64/sve.h"

#include "code/aarch64/access.h"
#include "code/aarch64/fields.h"

enum { EIGHTHS = 8 };

/* Logarithms of the bytes of an element, in memory and in the register. */
struct sizes {
    unsigned stored, held;
};

/* Loads that extend the sign have both sizes inverted. */
static struct sizes sizes_of_load(unsigned high, unsigned low)
{
    return low >= high ? (struct sizes){high, low} : (struct sizes){3 - high, 3 - low};
}

static void at_vectors(uint32_t word, struct hl_instruction *instruction, unsigned op,
                       int64_t eighths)
{
    hl_a64_access(word, instruction, op, 0);
    instruction->access.memory.vector_eighths = (int16_t)eighths;
    instruction->access.memory.incalculable = eighths != 0;
}

/* Narrow elements fill only a part of a vector's length in memory. */
static void at_packed_vectors(uint32_t word, struct hl_instruction *instruction, unsigned op,
                              struct sizes sizes)
{
    at_vectors(word, instruction, op,
               hl_a64_signed_field(word, 16, 4) * (EIGHTHS << sizes.stored >> sizes.held));
}

static void at_structures(uint32_t word, struct hl_instruction *instruction, unsigned op)
{
    int64_t registers = hl_a64_field(word, 21, 2) + 1;
    at_vectors(word, instruction, op, hl_a64_signed_field(word, 16, 4) * registers * EIGHTHS);
}

static void at_index(uint32_t word, struct hl_instruction *instruction, unsigned op, unsigned shift)
{
    hl_a64_access(word, instruction, op, 0);
    hl_a64_add_index(word, instruction, 1U << shift);
}

/* ldr and str, of a vector or of a predicate. */
static void read_whole_register(uint32_t word, struct hl_instruction *instruction, unsigned op)
{
    int64_t count = hl_a64_signed_field(word, 16, 6) * 8 + hl_a64_field(word, 10, 3);
    at_vectors(word, instruction, op, count * (hl_a64_bit(word, 14) ? EIGHTHS : 1));
}

static void read_scattered(uint32_t word, struct hl_instruction *instruction, unsigned op,
                           bool has_base, bool has_offset_register)
{
    if (has_base)
        hl_a64_access(word, instruction, op, 0);
    instruction->access.op = (uint8_t)op;
    instruction->access.memory.incalculable = true;
    instruction->read |= has_offset_register ? hl_a64_named(word, HL_A64_RM) : 0;
}

static void read_gather(uint32_t word, struct hl_instruction *instruction)
{
    bool by_addresses = (word & 0xbe60e000) == 0x8400e000;
    bool prefetches =
        by_addresses || (word & 0xbfa08000) == 0x84200000 || (word & 0xffe08000) == 0xc4608000;
    bool has_base = !hl_a64_bit(word, 15) || hl_a64_bit(word, 22);
    read_scattered(word, instruction, prefetches ? HL_OP_PREFETCH : HL_OP_LOAD, has_base,
                   !has_base && !by_addresses && !hl_a64_bit(word, 21));
}

static void read_unsized(uint32_t word, struct hl_instruction *instruction)
{
    if ((word & 0xffc0a000) == 0x85800000) {
        read_whole_register(word, instruction, HL_OP_LOAD);
    } else if ((word & 0xffc08000) == 0x85c00000) {
        at_vectors(word, instruction, HL_OP_PREFETCH, hl_a64_signed_field(word, 16, 6) * EIGHTHS);
    } else if ((word & 0xfe60e000) == 0x8400c000) {
        at_index(word, instruction, HL_OP_PREFETCH, hl_a64_field(word, 23, 2));
    } else if ((word & 0xfe408000) == 0x84408000) { /* ld1r: one element, for every lane */
        unsigned bytes =
            1U << sizes_of_load(hl_a64_field(word, 23, 2), hl_a64_field(word, 13, 2)).stored;
        hl_a64_access(word, instruction, HL_OP_LOAD, bytes);
        hl_a64_add_offset(instruction, (int64_t)hl_a64_field(word, 16, 6) * bytes, HL_A64_OFFSET);
    } else {
        read_gather(word, instruction);
    }
}

static void read_contiguous_load(uint32_t word, struct hl_instruction *instruction)
{
    unsigned high = hl_a64_field(word, 23, 2), low = hl_a64_field(word, 21, 2);
    unsigned replicated = 16U << low % 2; /* bytes, of ld1rq and ld1ro */
    switch (hl_a64_field(word, 13, 3)) {
    case 0:
        hl_a64_access(word, instruction, HL_OP_LOAD, replicated);
        hl_a64_add_index(word, instruction, 1U << high);
        return;
    case 1:
        if (hl_a64_bit(word, 20))
            break;
        hl_a64_access(word, instruction, HL_OP_LOAD, replicated);
        hl_a64_add_offset(instruction, hl_a64_signed_field(word, 16, 4) * replicated,
                          HL_A64_OFFSET);
        return;
    case 2:
    case 3:
        at_index(word, instruction, HL_OP_LOAD, sizes_of_load(high, low).stored);
        return;
    case 5:
        at_packed_vectors(word, instruction, HL_OP_LOAD, sizes_of_load(high, low));
        return;
    case 6:
        at_index(word, instruction, HL_OP_LOAD, high);
        return;
    case 7:
        if (hl_a64_bit(word, 20))
            break;
        at_structures(word, instruction, HL_OP_LOAD);
        return;
    default:
        break;
    }
    read_scattered(word, instruction, HL_OP_LOAD, true, false); /* of quadwords, in SVE2.1 */
}

static void read_store(uint32_t word, struct hl_instruction *instruction)
{
    enum { SCATTER_PAST_CACHE = 1, INDEXED = 2, INDEXED_STRUCTURES, SCATTER = 5, WITH_OFFSET = 7 };
    struct sizes sizes = {hl_a64_field(word, 23, 2), hl_a64_field(word, 21, 2)};
    unsigned form = hl_a64_field(word, 13, 3);
    if ((word & 0xffc0a000) == 0xe5800000)
        read_whole_register(word, instruction, HL_OP_STORE);
    else if (form == INDEXED || form == INDEXED_STRUCTURES)
        at_index(word, instruction, HL_OP_STORE, sizes.stored);
    else if (form == WITH_OFFSET && hl_a64_bit(word, 20))
        at_structures(word, instruction, HL_OP_STORE);
    else if (form == WITH_OFFSET && sizes.held >= sizes.stored)
        at_packed_vectors(word, instruction, HL_OP_STORE, sizes);
    else
        read_scattered(word, instruction, HL_OP_STORE,
                       form != SCATTER_PAST_CACHE && !(form == SCATTER && hl_a64_bit(word, 22)),
                       form == SCATTER_PAST_CACHE);
}

static void read_operation(uint32_t word, struct hl_instruction *instruction)
{
    hl_register_set result = hl_a64_named(word, HL_A64_RD), first = hl_a64_named(word, HL_A64_RN);
    hl_register_set second = hl_a64_named(word, HL_A64_RM);
    if ((word & 0xffa0f000) == 0x04205000) { /* addvl, addpl */
        instruction->written = hl_a64_named_or_stack(word, HL_A64_RD);
        instruction->read = hl_a64_named_or_stack(word, HL_A64_RM);
    } else if ((word & 0xfffff000) == 0x04bf5000 || (word & 0xff30f000) == 0x0420e000 ||
               (word & 0xff3fc000) == 0x25208000 || (word & 0xff3ee000) == 0x0520a000) {
        instruction->written = result; /* rdvl, cntb, cntp, lasta */
    } else if ((word & 0xff20e000) == 0x0420e000 || (word & 0xff38f800) == 0x25288800 ||
               (word & 0xff3ee000) == 0x0530a000) {
        instruction->read = instruction->written = result; /* incb, incp, clasta */
    } else if ((word & 0xff20c000) == 0x25200000) {        /* whilelo and its like */
        instruction->read = first | second;
        instruction->written = HL_A64_FLAGS;
    } else if ((word & 0xff3ffc00) == 0x05203800 || (word & 0xff3fe000) == 0x0528a000) {
        instruction->read = hl_a64_named_or_stack(word, HL_A64_RN); /* dup, cpy */
    } else if ((word & 0xff3ffc00) == 0x05243800) {                 /* insr */
        instruction->read = first;
    } else if ((word & 0xff20f000) == 0x04204000) { /* index */
        instruction->read =
            (hl_a64_bit(word, 10) ? first : 0) | (hl_a64_bit(word, 11) ? second : 0);
    } else if ((word & 0xff000000) == 0x24000000 || (word & 0xff200000) == 0x25000000 ||
               (word & 0xff20e000) == 0x45208000) {
        instruction->written = HL_A64_FLAGS; /* most comparisons, and work on predicates */
    }
    if (instruction->written)
        instruction->cost = HL_COST_LOOP_CONTROL;
}

void hl_a64_read_sve(uint32_t word, struct hl_instruction *instruction)
{
    static void (*const accesses[])(uint32_t, struct hl_instruction *) = {
        read_unsized, read_contiguous_load, read_gather, read_store};
    (hl_a64_bit(word, 31) ? accesses[hl_a64_field(word, 29, 2)] : read_operation)(word,
                                                                                  instruction);
}
