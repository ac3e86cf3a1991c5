/* Encodings from the GNU assembler, and what each architecture's manual says that they do. */
#include "code/aarch64/aarch64.h"
#include "code/x86_64/x86_64.h"
#include "support/code.h"
#include "support/test.h"

#define BIT HL_REGISTER_BIT
#define NONE HL_NO_REGISTER

#define expect_sum(memory, expected_base, expected_index, expected_scale, offset) \
    do {                                                                          \
        struct hl_memory_operand found = (memory);                                \
        assert_int_equal(found.base, expected_base);                              \
        assert_int_equal(found.index, expected_index);                            \
        assert_int_equal(found.index == NONE ? 0 : found.scale, expected_scale);  \
        assert_int_equal(found.displacement, offset);                             \
    } while (0)

static struct hl_memory_operand sum_of(struct hl_instruction instruction)
{
    struct hl_memory_operand sum;
    assert_true(hl_instruction_sum(&instruction, &sum));
    return sum;
}

static struct hl_instruction a64(uint32_t word)
{
    const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                             (uint8_t)(word >> 24)};
    struct hl_instruction instruction;
    assert_true(hl_aarch64.decode(bytes, sizeof(bytes), TEST_CODE_ADDRESS + 4, &instruction));
    return instruction;
}

TEST(aarch64_loads_and_stores)
{
    expect_sum(a64(0xf9400820).access.memory, 1, NONE, 0, 16); /* ldr x0, [x1, #16] */
    expect_sum(a64(0x3dc00820).access.memory, 1, NONE, 0, 32); /* ldr q0, [x1, #32] */
    assert_int_equal(a64(0x3dc00820).written, 0);
    assert_int_equal(a64(0xb8a27820).operation, HL_CODE_MOVE_SIGNED); /* ldrsw */
    assert_true(a64(0xf8210062).written & BIT(2));                    /* ldadd x1, x2, [x3] */

    struct hl_instruction indexed = a64(0xb862d820); /* ldr w0, [x1, w2, sxtw #2] */
    expect_sum(indexed.access.memory, 1, 2, 4, 0);
    assert_int_equal(indexed.access.memory.extension, HL_INDEX_SIGNED_32);
    assert_int_equal(indexed.result.bits, 32);

    struct hl_instruction after = a64(0xf8408420); /* ldr x0, [x1], #8 */
    expect_sum(after.access.memory, 1, NONE, 0, 0);
    assert_int_equal(after.copy.offset, 8);
    assert_int_equal(after.written, BIT(0) | BIT(1));

    struct hl_instruction zero = a64(0xf81f8c3f); /* str xzr, [x1, #-8]! */
    expect_sum(zero.access.memory, 1, NONE, 0, -8);
    assert_int_equal(zero.left.kind, HL_OPERAND_CONSTANT);

    struct hl_instruction pair = a64(0xa9be7bfd); /* stp x29, x30, [sp, #-32]! */
    expect_sum(pair.access.memory, hl_aarch64.stack_pointer, NONE, 0, -32);
    assert_int_equal(pair.access.op, HL_OP_STORE);
    assert_int_equal(pair.access.size, 16);
    assert_int_equal(pair.left.number, 29);
    assert_int_equal(pair.paired.number, 30);
    assert_int_equal(pair.written, BIT(hl_aarch64.stack_pointer));
    assert_int_equal(a64(0xa94153f3).written, BIT(19) | BIT(20)); /* ldp x19, x20, [sp, #16] */
}

TEST(aarch64_arithmetic_and_flow)
{
    expect_sum(sum_of(a64(0x8b224c20)), 1, 2, 8, 0);       /* add x0, x1, w2, uxtw #3 */
    expect_sum(sum_of(a64(0xd100c3ff)), 31, NONE, 0, -48); /* sub sp, sp, #48 */
    expect_sum(sum_of(a64(0xaa0403e3)), 4, NONE, 0, 0);    /* mov x3, x4 */
    /* adrp x0, two pages on */
    expect_sum(sum_of(a64(0xd0000000)), HL_REGISTER_IP, NONE, 0, TEST_CODE_ADDRESS + 0x2000);
    assert_int_equal(a64(0x9a820020).operation, HL_CODE_SELECT);
    assert_int_equal(a64(0xf100141f).operation, HL_CODE_COMPARE);
    assert_int_equal(a64(0xf100141f).written, BIT(HL_REGISTER_FLAGS));

    assert_int_equal(a64(0xb5000040).outline.condition, HL_IF_NOT_EQUAL); /* cbnz x0, .+8 */
    assert_int_equal(a64(0x54ffffea).outline.condition, HL_IF_NOT_LESS);  /* b.ge .-4 */
    assert_int_equal(a64(0x54ffffea).outline.target, TEST_CODE_ADDRESS);
    assert_int_equal(a64(0x94000004).outline.target, TEST_CODE_ADDRESS + 20); /* bl .+16 */
    assert_int_equal(a64(0xd63f0060).outline.flow, HL_FLOW_CALL);
    assert_int_equal(a64(0xd65f03c0).outline.flow, HL_FLOW_RETURN);
}

static struct hl_instruction x86(const char *text)
{
    if (!hl_x86_64.decode)
        skip();
    struct hl_arena arena = {0};
    struct hl_instruction instruction;
    assert_true(hl_code_decode(&test_code_parse(&hl_x86_64, text, &arena)->code, TEST_CODE_ADDRESS,
                               &instruction));
    hl_arena_free(&arena);
    return instruction;
}

TEST(x86_registers_have_dwarf_numbers)
{
    struct hl_instruction load = x86("488b4c9610"); /* mov 16(%rsi,%rdx,4), %rcx */
    expect_sum(load.access.memory, 4, 1, 4, 16);
    assert_int_equal(load.read, BIT(4) | BIT(1));
    assert_int_equal(load.written, BIT(2));
    assert_int_equal(x86("660fefc0").written, 0); /* pxor %xmm0, %xmm0 */
}

TEST(x86_sums)
{
    expect_sum(sum_of(x86("4801d6")), HL_X86_SI, HL_X86_DX, 1, 0); /* add %rdx, %rsi */
    expect_sum(sum_of(x86("4883ee08")), HL_X86_SI, NONE, 0, -8);   /* sub $8, %rsi */
    expect_sum(sum_of(x86("48ffc6")), HL_X86_SI, NONE, 0, 1);      /* inc %rsi */
    expect_sum(sum_of(x86("48c1e604")), NONE, HL_X86_SI, 16, 0);   /* shl $4, %rsi */
    expect_sum(sum_of(x86("486bc638")), NONE, HL_X86_SI, 56, 0);   /* imul $56, %rsi, %rax */
    assert_true(sum_of(x86("89f0")).narrow);                       /* mov %esi, %eax */

    struct hl_memory_operand sum;
    struct hl_instruction difference = x86("4829d6"); /* sub %rdx, %rsi */
    assert_false(hl_instruction_sum(&difference, &sum));
}

TEST(x86_stack_selection_and_calls)
{
    struct hl_instruction push = x86("53");
    assert_int_equal(push.operation, HL_CODE_MOVE);
    assert_int_equal(push.left.number, HL_X86_BX);
    expect_sum(push.access.memory, HL_X86_SP, NONE, 0, -8);
    assert_int_equal(push.copy.offset, -8);
    assert_int_equal(x86("5b").result.number, HL_X86_BX);
    assert_int_equal(x86("c9").copy.from, HL_X86_BP);

    struct hl_instruction select = x86("480f4406"); /* cmove (%rsi), %rax */
    assert_int_equal(select.operation, HL_CODE_SELECT);
    assert_int_equal(select.left.number, HL_X86_AX);
    assert_int_equal(select.right.kind, HL_OPERAND_MEMORY);

    struct hl_instruction call = x86("ff5608"); /* call *8(%rsi) */
    assert_int_equal(call.outline.target, 0);
    assert_int_equal(call.left.kind, HL_OPERAND_MEMORY);
    assert_int_equal(hl_instruction_clobbers(&hl_x86_64, &call) & 0xffff, 0x0f37);
}

TEST(x86_text)
{
    if (!hl_x86_64.format)
        skip();
    char text[HL_INSTRUCTION_TEXT_SIZE];
    assert_true(hl_x86_64.format((const uint8_t *)"\x48\x8b\x4c\x96\x1a", 5, 0, text));
    assert_contains(text, "0x1a(%rsi,%rdx,4), %rcx");
    assert_false(hl_x86_64.format((const uint8_t *)"\x48\x8b", 2, 0, text));
}

RUN_TESTS(cmocka_unit_test(aarch64_loads_and_stores), cmocka_unit_test(aarch64_arithmetic_and_flow),
          cmocka_unit_test(x86_registers_have_dwarf_numbers), cmocka_unit_test(x86_sums),
          cmocka_unit_test(x86_stack_selection_and_calls), cmocka_unit_test(x86_text))
