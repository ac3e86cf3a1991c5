#include "heaptrace/stack/cfi.h"

#include <dwarf.h>
#include <string.h>

#include "base/array.h"

/* DWARF's numbers of the registers. */
#if defined(__x86_64__)
enum { STACK_POINTER = 7, FRAME_POINTER = 6 };
#elif defined(__aarch64__)
enum { STACK_POINTER = 31, FRAME_POINTER = 29 };
#elif defined(__powerpc64__)
enum { STACK_POINTER = 1, FRAME_POINTER = 31 };
#else
enum { STACK_POINTER = -1, FRAME_POINTER = -2 };
#endif

enum { MOST_REMEMBERED = 4, UNKNOWN_REGISTER = -3, OPERAND_MASK = 0x3f };

struct row {
    int32_t base;
    int32_t frame_size;
    int32_t return_offset;
    int32_t frame_pointer_offset;
};

struct program {
    const uint8_t *next;
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_column;
    uint8_t address_encoding;
    bool has_augmentation;
    uintptr_t location;
    struct row row, initial, remembered[MOST_REMEMBERED];
    unsigned depth;
};

#define TAKE(program, type) (*(type *)take(program, &(type){0}, sizeof(type)))

static void *take(struct program *program, void *value, size_t size)
{
    memcpy(value, program->next, size);
    program->next += size;
    return value;
}

static uint64_t take_leb(struct program *program, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = *program->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 57 ? value | ~UINT64_C(0) << (shift + 7)
                                                            : value;
    }
    return value;
}

static uint64_t take_unsigned(struct program *program)
{
    return take_leb(program, false);
}

static int32_t take_factored(struct program *program, bool is_signed)
{
    return (int32_t)((int64_t)take_leb(program, is_signed) * program->data_factor);
}

static void skip_block(struct program *program)
{
    uint64_t size = take_unsigned(program);
    program->next += size;
}

/* The bare value, whatever it is relative to. */
static bool take_encoded(struct program *program, uint8_t encoding, uint64_t *value)
{
    uint8_t format = encoding & 0x0f & ~DW_EH_PE_signed;
    *value = format == DW_EH_PE_udata4 ? TAKE(program, uint32_t) : TAKE(program, uint64_t);
    return format == DW_EH_PE_udata4 || format == DW_EH_PE_udata8 || format == DW_EH_PE_absptr;
}

static void set_rule(struct program *program, uint64_t column, int32_t offset)
{
    if (column == program->return_column)
        program->row.return_offset = offset;
    else if (column == (uint64_t)FRAME_POINTER)
        program->row.frame_pointer_offset = offset;
}

static void restore_rule(struct program *program, uint64_t column)
{
    set_rule(program, column,
             column == program->return_column ? program->initial.return_offset
                                              : program->initial.frame_pointer_offset);
}

/* The instructions that say where a register was saved. */
static bool run_register_rule(struct program *program, uint8_t operation)
{
    uint64_t column = take_unsigned(program);
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(program, column, take_factored(program, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_restore_extended:
        restore_rule(program, column);
        return true;
    case DW_CFA_register:
        take_unsigned(program);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        skip_block(program);
        break;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        break;
    default:
        return false;
    }
    set_rule(program, column, 0);
    return true;
}

static bool run_extended(struct program *program, uint8_t operation)
{
    struct row *row = &program->row;
    switch (operation) {
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state:
        return true;
    case DW_CFA_advance_loc1:
        program->location += TAKE(program, uint8_t) * program->code_factor;
        return true;
    case DW_CFA_advance_loc2:
        program->location += TAKE(program, uint16_t) * program->code_factor;
        return true;
    case DW_CFA_advance_loc4:
        program->location += TAKE(program, uint32_t) * program->code_factor;
        return true;
    case DW_CFA_def_cfa:
        row->base = (int32_t)take_unsigned(program);
        row->frame_size = (int32_t)take_unsigned(program);
        return true;
    case DW_CFA_def_cfa_register:
        row->base = (int32_t)take_unsigned(program);
        return true;
    case DW_CFA_def_cfa_offset:
        row->frame_size = (int32_t)take_unsigned(program);
        return true;
    case DW_CFA_def_cfa_expression:
        row->base = UNKNOWN_REGISTER;
        skip_block(program);
        return true;
    case DW_CFA_GNU_args_size:
        take_unsigned(program);
        return true;
    case DW_CFA_remember_state:
        if (program->depth == MOST_REMEMBERED)
            return false;
        program->remembered[program->depth++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (program->depth == 0)
            return false;
        *row = program->remembered[--program->depth];
        return true;
    default:
        return run_register_rule(program, operation);
    }
}

static bool run(struct program *program, const uint8_t *end, uintptr_t address)
{
    while (program->next < end && program->location <= address) {
        uint8_t operation = *program->next++, operand = operation & OPERAND_MASK;
        if (operation - operand == DW_CFA_advance_loc)
            program->location += operand * program->code_factor;
        else if (operation - operand == DW_CFA_offset)
            set_rule(program, operand, take_factored(program, false));
        else if (operation - operand == DW_CFA_restore)
            restore_rule(program, operand);
        else if (!run_extended(program, operation))
            return false;
    }
    return true;
}

static bool read_augmentation(struct program *program, const char *letters)
{
    uint64_t size = take_unsigned(program), ignored;
    const uint8_t *end = program->next + size;
    for (; *letters; letters++) {
        if (*letters == 'R')
            program->address_encoding = TAKE(program, uint8_t);
        else if (*letters == 'L')
            program->next++;
        else if (*letters == 'P' ? !take_encoded(program, TAKE(program, uint8_t), &ignored)
                                 : *letters == 'S')
            return false;
    }
    program->next = end;
    return true;
}

/* Runs the common entry (CIE) that begins at `program->next`. */
static bool run_common(struct program *program)
{
    uint32_t length = TAKE(program, uint32_t);
    const uint8_t *end = program->next + length;
    if (length == UINT32_MAX || TAKE(program, uint32_t) != 0)
        return false;
    uint8_t version = TAKE(program, uint8_t);
    const char *letters = (const char *)program->next;
    program->next += strlen(letters) + 1;
    program->code_factor = take_unsigned(program);
    program->data_factor = (int64_t)take_leb(program, true);
    program->return_column = version == 1 ? TAKE(program, uint8_t) : take_unsigned(program);
    program->has_augmentation = letters[0] == 'z';
    return version <= 3 &&
           (program->has_augmentation ? read_augmentation(program, letters + 1) : !letters[0]) &&
           run(program, end, UINTPTR_MAX);
}

/* The last function that begins at or before the address: its start, and its entry (FDE). */
static const int32_t *search(const uint8_t *index, uintptr_t address)
{
    if (index[0] != 1 || (index[1] & 0x07) != DW_EH_PE_udata4 || index[2] != DW_EH_PE_udata4 ||
        index[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    const int32_t *words = (const int32_t *)index, *pairs = words + 3;
    intptr_t wanted = (intptr_t)(address - (uintptr_t)index);
    size_t count = hl_partition_point(at, (size_t)words[2], pairs[2 * at] <= wanted);
    return count > 0 ? &pairs[2 * (count - 1)] : NULL;
}

bool hl_frame_rule_at(const uint8_t *frame_index, uintptr_t address, struct hl_frame_rule *rule)
{
    const int32_t *found = frame_index ? search(frame_index, address) : NULL;
    if (!found)
        return false;
    struct program program = {.next = frame_index + found[1], .row.base = UNKNOWN_REGISTER};
    uint32_t length = TAKE(&program, uint32_t);
    const uint8_t *body = program.next;
    program.next = body - TAKE(&program, uint32_t);
    if (length == UINT32_MAX || !run_common(&program))
        return false;

    program.initial = program.row;
    program.location = (uintptr_t)(frame_index + found[0]);
    program.next = body + sizeof(uint32_t);
    uint64_t start, size;
    if (!take_encoded(&program, program.address_encoding, &start) ||
        !take_encoded(&program, program.address_encoding, &size) ||
        address - program.location >= size)
        return false;
    if (program.has_augmentation)
        skip_block(&program);
    if (!run(&program, body + length, address))
        return false;
    struct row row = program.row;
    *rule = (struct hl_frame_rule){row.base == FRAME_POINTER, row.frame_size, row.return_offset,
                                   row.frame_pointer_offset};
    return (row.base == STACK_POINTER || row.base == FRAME_POINTER) && row.return_offset != 0;
}
