#include "unwind/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

#define WORD ((uint64_t)sizeof(uint64_t))

static const struct hl_unwind_rule outermost_rule = {HL_UNWIND_OUTERMOST};

struct reader {
    const struct hl_architecture *architecture;
    Dwarf_Frame *frame;
    unsigned return_column;
    struct hl_arena *arena;
    bool failed;
    struct hl_unwind_rule rule;
    struct hl_saved_register saved[HL_NO_REGISTER];
};

/* Where the return address has a column but no register, that column is the program counter. */
static uint64_t register_of_column(const struct reader *reader, uint64_t column)
{
    return column == reader->return_column &&
                   reader->architecture->sampled->link_register == HL_NO_REGISTER
               ? HL_REGISTER_IP
               : column;
}

static struct hl_dwarf_expression keep_expression(struct reader *reader, const Dwarf_Op *operations,
                                                  size_t count)
{
    Dwarf_Op *kept = hl_arena_copy(reader->arena, operations, count * sizeof(*kept));
    reader->failed |= !kept;
    for (Dwarf_Op *operation = kept; kept && operation < kept + count; operation++) {
        if (operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31)
            *operation = (Dwarf_Op){DW_OP_bregx, operation->atom - DW_OP_breg0, operation->number};
        if (operation->atom == DW_OP_bregx)
            operation->number = register_of_column(reader, operation->number);
    }
    return (struct hl_dwarf_expression){kept, count};
}

static void read_cfa(struct reader *reader)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(reader->frame, &operations, &count) != 0 || count == 0) {
        reader->failed = true;
    } else if (count == 1 && operations->atom == DW_OP_bregx &&
               operations->number < HL_NO_REGISTER) {
        reader->rule.cfa_register = (uint8_t)operations->number;
        reader->rule.cfa_offset = operations->number2;
    } else {
        reader->rule.cfa_register = HL_NO_REGISTER;
        reader->rule.cfa_expression = keep_expression(reader, operations, count);
    }
}

/*
 * False if the CFI calls it undefined. Only for the return address does that mean anything: libdw's
 * defaults say the same of some registers that calls preserve.
 */
static bool read_register(struct reader *reader, unsigned column, unsigned number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(reader->frame, (int)column, room, &operations, &count) != 0) {
        reader->failed = true;
        return true;
    }
    if (count == 0)
        return operations == NULL;

    struct hl_saved_register saved = {(uint8_t)number};
    bool is_from_cfa = count <= 2 && operations[0].atom == DW_OP_call_frame_cfa;
    if (is_from_cfa && count == 2 && operations[1].atom == DW_OP_stack_value &&
        number == reader->architecture->stack_pointer)
        return true;
    if (is_from_cfa && count == 2 && operations[1].atom == DW_OP_plus_uconst)
        saved.offset = operations[1].number;
    else
        saved.expression = keep_expression(reader, operations, count);
    reader->saved[reader->rule.saved_count++] = saved;
    return true;
}

static bool find_slot(const struct reader *reader, unsigned number, uint64_t *offset)
{
    for (size_t i = 0; i < reader->rule.saved_count; i++) {
        *offset = reader->saved[i].offset;
        if (reader->saved[i].number == number)
            return reader->saved[i].expression.count == 0;
    }
    return false;
}

/*
 * The frame pointer points at the caller's, which is followed by the return address. On aarch64,
 * gcc's CFI does not mention that it points there, so saving the two together has to do.
 */
static void find_frame_record(struct reader *reader)
{
    const struct hl_architecture *architecture = reader->architecture;
    struct hl_unwind_rule *rule = &reader->rule;
    uint64_t return_slot;
    rule->keeps_frame_pointer =
        !rule->is_signal_frame &&
        find_slot(reader, architecture->frame_pointer, &rule->record_offset) &&
        find_slot(reader, HL_REGISTER_IP, &return_slot) &&
        return_slot == rule->record_offset + WORD &&
        (rule->cfa_register == architecture->frame_pointer
             ? rule->record_offset == -rule->cfa_offset
             : architecture->pushed_by_call == 0);
}

static const struct hl_unwind_rule *keep_rule(struct reader *reader)
{
    struct hl_unwind_rule *rule = &reader->rule;
    rule->method = HL_UNWIND_CFI;
    rule->return_register = reader->architecture->sampled->link_register;
    find_frame_record(reader);
    rule->saved =
        hl_arena_copy(reader->arena, reader->saved, rule->saved_count * sizeof(*rule->saved));
    const struct hl_unwind_rule *kept = hl_arena_copy(reader->arena, rule, sizeof(*rule));
    return kept && rule->saved && !reader->failed ? kept : &hl_unknown_rule;
}

static const struct hl_unwind_rule *read_rule(struct reader *reader)
{
    int column = dwarf_frame_info(reader->frame, NULL, NULL, &reader->rule.is_signal_frame);
    if (column < 0)
        return &hl_unknown_rule;
    reader->return_column = (unsigned)column;
    if (!read_register(reader, reader->return_column, HL_REGISTER_IP))
        return &outermost_rule;
    read_cfa(reader);
    /* An interrupted function may need any register; a caller, only those that calls preserve. */
    hl_register_set wanted = reader->rule.is_signal_frame ? reader->architecture->sampled->registers
                                                          : reader->architecture->preserved;
    for (unsigned number = 0; number < HL_REGISTER_IP; number++) {
        if (wanted & HL_REGISTER_BIT(number))
            read_register(reader, number, number);
    }
    return keep_rule(reader);
}

const struct hl_unwind_rule *hl_cfi_rule(Dwarf_CFI *cfi, const struct hl_architecture *architecture,
                                         uint64_t address, struct hl_arena *arena)
{
    struct reader reader = {architecture, .arena = arena};
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &reader.frame) != 0)
        return NULL;
    const struct hl_unwind_rule *rule = read_rule(&reader);
    free(reader.frame);
    return rule;
}

const struct hl_unwind_rule *hl_cfi_frameless_rule(const struct hl_architecture *architecture,
                                                   struct hl_arena *arena)
{
    uint64_t pushed = architecture->pushed_by_call;
    struct reader reader = {
        architecture,
        .arena = arena,
        .rule = {.cfa_register = architecture->stack_pointer,
                 .cfa_offset = pushed,
                 .saved_count = pushed > 0},
        .saved = {{HL_REGISTER_IP, -pushed}},
    };
    return keep_rule(&reader);
}

bool hl_cfi_is_frameless(const struct hl_architecture *architecture,
                         const struct hl_unwind_rule *rule)
{
    return rule->method == HL_UNWIND_CFI && rule->cfa_register == architecture->stack_pointer &&
           rule->cfa_offset == architecture->pushed_by_call;
}

const struct hl_unwind_rule *hl_cfi_signal_rule(const struct hl_architecture *architecture,
                                                struct hl_arena *arena)
{
    const struct hl_sampled_registers *sampled = architecture->sampled;
    struct reader reader = {
        architecture,
        .arena = arena,
        .rule = {.is_signal_frame = true,
                 .cfa_register = architecture->stack_pointer,
                 .cfa_offset = sampled->signal_return->saved_registers},
    };
    for (unsigned number = 0; number <= HL_REGISTER_IP; number++)
        reader.saved[reader.rule.saved_count++] =
            (struct hl_saved_register){(uint8_t)number, sampled->perf_numbers[number] * WORD};
    return keep_rule(&reader);
}
