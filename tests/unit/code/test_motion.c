/* Loops in machine code. The access in question follows the bar. */
#include "code/motion.h"
#include "code/x86_64/x86_64.h"
#include "support/code.h"
#include "support/test.h"

#ifdef HL_HAVE_ZYDIS

static struct hl_motion motion_of(const char *text)
{
    struct hl_arena arena = {0};
    struct hl_error error;
    struct hl_function function;
    struct test_code *code = test_code_parse(&hl_x86_64, text, &arena);
    assert_true(hl_function_scan(&function, &code->code, code->range, &arena, &error));
    struct hl_motion motion = hl_motion_of(&function, code->bar);
    hl_arena_free(&arena);
    return motion;
}

static void expect_motion(const char *text, enum hl_motion_kind kind, uint64_t gap)
{
    struct hl_motion motion = motion_of(text);
    if (motion.kind != kind || motion.gap != gap)
        fail_msg("%s: kind %d and gap %d", text, motion.kind, (int)motion.gap);
}

TEST(constant_steps)
{
    /* 1: add (%rdi),%rax; add $8,%rdi; cmp %rsi,%rdi; jne 1b; ret */
    expect_motion("| 4803074883c7084839f775f4c3", HL_MOTION_STEPS, 0);
    /* 1: add (%rdi),%rax; sub $256,%rdi; cmp %rsi,%rdi; jne 1b; ret */
    expect_motion("| 4803074881ef000100004839f775f1c3", HL_MOTION_STEPS, 248);
    /* 1: movups (%rdi),%xmm0; movups 64(%rdi),%xmm1; movups 128(%rdi),%xmm2; add $192,%rdi;
     * jmp 1b */
    expect_motion("0f1007 | 0f104f400f1097800000004881c7c0000000ebe9", HL_MOTION_STEPS, 48);
    /* 1: mov %ecx,%edx; and $4095,%edx; add (%rdi,%rdx,8),%rax; inc %ecx; jmp 1b */
    expect_motion("89ca81e2ff0f0000 | 480304d7ffc1ebf0", HL_MOTION_STEPS, 0);
    /* 1: mov %rcx,%rax; xor %edx,%edx; div %rsi; add (%rdi,%rdx,8),%r8; inc %rcx; jmp 1b */
    expect_motion("4889c831d248f7f6 | 4c0304d748ffc1ebef", HL_MOTION_STEPS, 0);
    /* 1: mov -8(%rbp),%rax; add (%rdi,%rax,4),%edx; addq $1,-8(%rbp); jmp 1b */
    expect_motion("488b45f8 | 031487488345f801ebf2", HL_MOTION_STEPS, 0);
    /* 1: mov %rcx,%rdx; shr $2,%rdx; add (%rdi,%rdx),%al; inc %rcx; jmp 1b */
    expect_motion("4889ca48c1ea02 | 02041748ffc1ebf1", HL_MOTION_STEPS, 0);
    /* rep stosb; ret */
    expect_motion("| f3aac3", HL_MOTION_STEPS, 0);
}

TEST(steps_from_a_register)
{
    /* 1: add (%rdi),%rax; add %rdx,%rdi; cmp %rsi,%rdi; jb 1b; ret */
    expect_motion("| 4803074801d74839f772f5c3", HL_MOTION_STEPS_UNKNOWN, 0);
}

TEST(columns)
{
    /* 2: mov %r8,%rdi; 1: add (%rdi),%rax; add %rdx,%rdi; cmp %rsi,%rdi; jb 1b; add $8,%r8;
     * jmp 2b */
    assert_true(motion_of("4c89c7 | 4803074801d74839f772f54983c008ebec").is_column);
    /* The same with add $4096,%rdi */
    assert_true(motion_of("4c89c7 | 4803074881c7001000004839f772f14983c008ebe8").is_column);
    /* 2: lea -0x2000000(%rdx),%rax; 1: add (%rax),%rbx; add $0x4000,%rax; cmp %rdx,%rax; jne 1b;
     * lea 8(%rax),%rdx; jmp 2b */
    assert_true(motion_of("488d82000000fe | 4803184805004000004839d075f2488d5008ebe5").is_column);
    /* 2: mov %r8,%rdi; 1: mov (%rdi),%rdx; add (%rdx,%rcx,8),%rax; add $8,%rdi; cmp %rsi,%rdi;
     * jne 1b; inc %rcx; jmp 2b */
    assert_true(motion_of("4c89c7488b17 | 480304ca4883c7084839f775f048ffc1ebe8").is_column);
}

TEST(nested_loops_that_walk_no_columns)
{
    /* 2: mov %r8,%rdi; 1: add (%rdi),%rax; add $4096,%rdi; cmp %rsi,%rdi; jb 1b; nop; jmp 2b */
    assert_false(motion_of("4c89c7 | 4803074881c7001000004839f772f10f1f4000ebe8").is_column);
    /* 2: nop; 1: add (%rdi),%rax; add $4096,%rdi; cmp %rsi,%rdi; jb 1b; add $8,%r8; jmp 2b */
    assert_false(motion_of("0f1f00 | 4803074881c7001000004839f772f14983c008ebe8").is_column);
    /* 2: mov %r8,%rdi; 1: add (%rdi),%rax; add $8,%rdi; cmp %rsi,%rdi; jb 1b; add $8,%r8; jmp 2b */
    assert_false(motion_of("4c89c7 | 4803074883c7084839f772f44983c008ebeb").is_column);
    /* 2: nop; 1: mov (%rdi),%rdx; add (%rdx,%rcx,8),%rax; add $8,%rdi; cmp %rsi,%rdi; jb 1b;
     * inc %rcx; jmp 2b */
    assert_false(motion_of("0f1f00488b17 | 480304ca4883c7084839f772f048ffc1ebe8").is_column);
}

TEST(scattered_addresses)
{
    /* 1: add %r8,%rcx; mov %rcx,%rax; mul %rsi; add (%rdi,%rdx,8),%r9; jmp 1b */
    expect_motion("4c01c14889c848f7e6 | 4c030cd7ebf1", HL_MOTION_SCATTERS, 0);
    /* 1: imul %r8,%rcx; inc %rcx; mov %rcx,%rdx; shr $40,%rdx; add (%rdi,%rdx,8),%rax; jmp 1b */
    expect_motion("490fafc848ffc14889ca48c1ea28 | 480304d7ebec", HL_MOTION_SCATTERS, 0);
    /* 1: movzbl (%rsi),%edx; incl (%rdi,%rdx,4); inc %rsi; jmp 1b */
    expect_motion("0fb616 | ff049748ffc6ebf5", HL_MOTION_SCATTERS, 0);
    /* 1: mov (%rdi,%rax,8),%rax; jmp 1b */
    expect_motion("| 488b04c7ebfa", HL_MOTION_SCATTERS, 0);
    /* 1: imul $0x61c88647,%ecx,%edx; and %esi,%edx; add (%rdi,%rdx),%al; inc %ecx; jmp 1b */
    expect_motion("69d14786c86121f2 | 020417ffc1ebf1", HL_MOTION_SCATTERS, 0);
    /* 1: call *%r12; add (%rbx,%rax,8),%rbp; jmp 1b */
    expect_motion("41ffd4 | 48032cc3ebf7", HL_MOTION_SCATTERS, 0);
    /* 1: inc %rcx; and %rsi,%rcx; cmp (%rdi,%rcx,8),%rdx; jne 1b; ret */
    expect_motion("48ffc14821f1 | 483b14cf75f4c3", HL_MOTION_SCATTERS, 0);
    /* 1: mov 8(%rdi),%rdx; add (%rdx),%rax; mov (%rdi),%rdi; jmp 1b */
    expect_motion("488b5708 | 480302488b3febf4", HL_MOTION_SCATTERS, 0);
}

TEST(pointer_chases)
{
    /* 1: mov (%rdi),%rdi; test %rdi,%rdi; jne 1b; ret */
    expect_motion("| 488b3f4885ff75f8c3", HL_MOTION_CHASES, 0);
    /* 1: cmp 16(%rdi),%rsi; mov (%rdi),%rax; cmovl 8(%rdi),%rax; mov %rax,%rdi; jmp 1b */
    expect_motion("| 483b7710488b07480f4c47084889c7ebef", HL_MOTION_CHASES, 0);
    /* 1: mov -8(%rbp),%rax; mov (%rax),%rax; mov %rax,-8(%rbp); jmp 1b */
    expect_motion("488b45f8 | 488b00488945f8ebf3", HL_MOTION_CHASES, 0);
    /* 1: push %rbx; mov 16(%rdi),%rbx; mov (%rdi),%rdi; call 1b; pop %rbx; ret */
    expect_motion("53 | 488b5f10488b3fe8f3ffffff5bc3", HL_MOTION_CHASES, 0);
}

TEST(no_motion)
{
    /* 1: add (%rdi),%rax; dec %rcx; jne 1b; ret */
    expect_motion("| 48030748ffc975f8c3", HL_MOTION_FIXED, 0);
    /* mov (%rdi,%rsi,8),%rax; ret */
    expect_motion("| 488b04f7c3", HL_MOTION_UNKNOWN, 0);
}

RUN_TESTS(cmocka_unit_test(constant_steps), cmocka_unit_test(steps_from_a_register),
          cmocka_unit_test(columns), cmocka_unit_test(nested_loops_that_walk_no_columns),
          cmocka_unit_test(scattered_addresses), cmocka_unit_test(pointer_chases),
          cmocka_unit_test(no_motion))

#else

TEST(there_is_no_decoder_without_zydis)
{
    assert_null(hl_x86_64.decode);
}

RUN_TESTS(cmocka_unit_test(there_is_no_decoder_without_zydis))

#endif
