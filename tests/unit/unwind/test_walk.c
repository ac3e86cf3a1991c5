/* The walk, on stacks and rules that are made by hand. */
#include <dwarf.h>

#include "code/x86_64/registers.h"
#include "code/x86_64/x86_64.h"
#include "support/test.h"
#include "unwind/expression.h"
#include "unwind/walk.h"

/* Each is a function of 0x100 bytes. */
enum { LEAF = 0x1000, FRAMED = 0x1100, START = 0x1200, GENERATED = 0x1300, LOOP = 0x1400 };
enum { STACK = 0x7000, PERF_BP = 6, PERF_SP = 7, PERF_IP = 8 };

static const struct hl_saved_register saved[] = {{HL_REGISTER_IP, (uint64_t)-8},
                                                 {HL_X86_BP, (uint64_t)-16}};

static const struct hl_unwind_rule *rule_at(void *context, uint64_t address)
{
    (void)context;
    static const struct hl_unwind_rule rules[] = {
        {HL_UNWIND_CFI, .cfa_register = HL_X86_SP, .cfa_offset = 8, .saved_count = 1, saved},
        {HL_UNWIND_CFI, .keeps_frame_pointer = true, HL_X86_BP, 16, .saved_count = 2, saved},
        {HL_UNWIND_OUTERMOST},
        {HL_UNWIND_FRAME_POINTER},
        {HL_UNWIND_CFI, .is_signal_frame = true, .cfa_register = HL_X86_SP,
         .return_register = HL_REGISTER_IP},
    };
    uint64_t index = (address - LEAF) / 0x100;
    return index < HL_COUNT(rules) ? &rules[index] : NULL;
}

struct thread {
    uint64_t ip, bp;
    struct hl_words stack, chain;
    bool has_skidded_registers;
};

#define WORDS(...) \
    hl_words_of((const uint64_t[]){__VA_ARGS__}, HL_COUNT(((const uint64_t[]){__VA_ARGS__})))

static const struct hl_unwound_stack *unwind(struct thread thread)
{
    static struct hl_unwound_stack stack;
    size_t size = thread.stack.count * sizeof(uint64_t);
    struct hl_sample sample = {
        .user_registers = {HL_ABI_64, 1 << PERF_BP | 1 << PERF_SP | 1 << PERF_IP,
                           WORDS(thread.bp, STACK, thread.ip)},
        .user_stack = {thread.stack.bytes, size},
        .user_stack_used = size,
    };
    struct hl_unwind_code code = {&hl_x86_64, NULL, rule_at, thread.has_skidded_registers};
    assert_true(hl_unwind(&code, &sample, thread.chain, &stack));
    return &stack;
}

static void expect(struct thread thread, enum hl_stack_end end, struct hl_words addresses)
{
    const struct hl_unwound_stack *stack = unwind(thread);
    assert_int_equal(stack->end, end);
    assert_int_equal(stack->count, addresses.count);
    assert_memory_equal(stack->addresses, addresses.bytes, addresses.count * sizeof(uint64_t));
}

TEST(rules_and_frame_pointers_mix)
{
    expect((struct thread){LEAF, STACK + 8,
                           WORDS(GENERATED + 9, STACK + 24, FRAMED + 9, 0, START + 9)},
           HL_STACK_COMPLETE, WORDS(LEAF, GENERATED + 9, FRAMED + 9, START + 9));
}

TEST(an_address_outside_code_is_no_caller)
{
    expect((struct thread){LEAF, 0, WORDS(42, START + 9)}, HL_STACK_CALLER_UNKNOWN, WORDS(LEAF));
}

TEST(only_a_saved_frame_pointer_of_zero_ends_a_stack)
{
    expect((struct thread){GENERATED, 0, WORDS(0)}, HL_STACK_CALLER_UNKNOWN, WORDS(GENERATED));
    expect((struct thread){GENERATED, STACK, WORDS(0, GENERATED + 9)}, HL_STACK_COMPLETE,
           WORDS(GENERATED, GENERATED + 9));
}

/* The chain lacks the leaf's caller, and is wrong after a function without a frame pointer. */
TEST(the_kernels_chain_leads_on_while_frames_are_kept)
{
    struct thread thread = {LEAF, STACK + 8, WORDS(FRAMED + 1, STACK + 800, FRAMED + 2),
                            WORDS(LEAF, FRAMED + 2, FRAMED + 3, LEAF + 4, START + 5)};
    expect(thread, HL_STACK_BEYOND_COPY, WORDS(LEAF, FRAMED + 1, FRAMED + 2, FRAMED + 3, LEAF + 4));
    thread.chain = WORDS(LEAF, FRAMED + 2, START + 5);
    expect(thread, HL_STACK_COMPLETE, WORDS(LEAF, FRAMED + 1, FRAMED + 2, START + 5));
}

TEST(under_ibs_the_registers_belong_to_the_start_of_the_chain)
{
    expect((struct thread){FRAMED, 0, WORDS(START + 9), WORDS(LEAF), true}, HL_STACK_COMPLETE,
           WORDS(LEAF, START + 9));
}

TEST(a_rule_that_makes_no_progress_is_cut_short)
{
    const struct hl_unwound_stack *stack = unwind((struct thread){LOOP, 0, WORDS(0)});
    assert_int_equal(stack->count, HL_MOST_UNWOUND_FRAMES);
    assert_int_not_equal(stack->end, HL_STACK_COMPLETE);
}

static bool evaluate(const Dwarf_Op *operations, size_t count, uint64_t ip, uint64_t *value)
{
    struct hl_unwind_registers registers = {0};
    hl_unwind_set_register(&registers, HL_X86_SP, STACK);
    hl_unwind_set_register(&registers, HL_REGISTER_IP, ip);
    return hl_unwind_evaluate((struct hl_dwarf_expression){operations, count}, &registers,
                              &(struct hl_stack_copy){STACK}, 0, value);
}

/* A lazy PLT entry has pushed a word from its eleventh byte on. */
TEST(the_expression_of_a_plt)
{
    const Dwarf_Op plt[] = {
        {DW_OP_breg7, 8}, {DW_OP_bregx, HL_REGISTER_IP},
        {DW_OP_lit15},    {DW_OP_and},
        {DW_OP_lit11},    {DW_OP_ge},
        {DW_OP_lit3},     {DW_OP_shl},
        {DW_OP_plus},
    };
    for (uint64_t ip = 0x1020, cfa; ip < 0x1030; ip++) {
        assert_true(evaluate(plt, HL_COUNT(plt), ip, &cfa));
        assert_int_equal(cfa, STACK + (ip < 0x102b ? 8 : 16));
    }
}

TEST(expressions_that_cannot_be_evaluated_fail)
{
    const Dwarf_Op bad[][2] = {
        {{DW_OP_lit1}, {DW_OP_plus}}, {{DW_OP_breg3}, {DW_OP_nop}},  {{DW_OP_breg7}, {DW_OP_deref}},
        {{DW_OP_lit1}, {DW_OP_drop}}, {{DW_OP_lit1}, {DW_OP_call4}},
    };
    Dwarf_Op too_deep[100];
    uint64_t value;
    for (size_t i = 0; i < HL_COUNT(bad); i++)
        assert_false(evaluate(bad[i], 2, 0, &value));
    for (size_t i = 0; i < HL_COUNT(too_deep); i++)
        too_deep[i] = (Dwarf_Op){DW_OP_lit1};
    assert_false(evaluate(too_deep, HL_COUNT(too_deep), 0, &value));
}

RUN_TESTS(cmocka_unit_test(rules_and_frame_pointers_mix),
          cmocka_unit_test(an_address_outside_code_is_no_caller),
          cmocka_unit_test(only_a_saved_frame_pointer_of_zero_ends_a_stack),
          cmocka_unit_test(the_kernels_chain_leads_on_while_frames_are_kept),
          cmocka_unit_test(under_ibs_the_registers_belong_to_the_start_of_the_chain),
          cmocka_unit_test(a_rule_that_makes_no_progress_is_cut_short),
          cmocka_unit_test(the_expression_of_a_plt),
          cmocka_unit_test(expressions_that_cannot_be_evaluated_fail))
