/* Loops in machine code. The access in question follows the bar. */
#include "code/dependence.h"
#include "code/x86_64/x86_64.h"
#include "support/code.h"
#include "support/test.h"

#ifdef HL_HAVE_ZYDIS

static void expect(const char *text, enum hl_dependence expected)
{
    struct hl_arena arena = {0};
    struct hl_error error;
    struct hl_function function;
    struct test_code *code = test_code_parse(&hl_x86_64, text, &arena);
    assert_true(hl_function_scan(&function, &code->code, code->range, &arena, &error));
    enum hl_dependence found = hl_dependence_of(&function, code->bar);
    hl_arena_free(&arena);
    if (found != expected)
        fail_msg("%s: %d", text, found);
}

TEST(the_address_needs_the_last_value)
{
    /* 1: mov (%rdi,%rax,8),%rax; jmp 1b */
    expect("| 488b04c7ebfa", HL_TURNS_CHAINED);
    /* 1: mov %rcx,%rax; shr $40,%rax; add (%rdi,%rax,8),%rcx; jmp 1b */
    expect("4889c848c1e828 | 48030cc7ebf3", HL_TURNS_CHAINED);
    /* 1: mov 8(%rsp),%rax; mov (%rdi,%rax,8),%rdx; mov %rdx,8(%rsp); jmp 1b */
    expect("488b442408 | 488b14c74889542408ebf0", HL_TURNS_CHAINED);
    /* 1: cmp %rsi,(%rdi); je 2f; mov 8(%rdi),%rdi; jmp 1b; 2: ret */
    expect("| 4839377406488b7f08ebf5c3", HL_TURNS_CHAINED);
    /* 1: mov (%rbx,%rax,8),%rdi; call *%r12; jmp 1b */
    expect("| 488b3cc341ffd4ebf7", HL_TURNS_CHAINED);
}

TEST(the_address_does_not_need_it)
{
    /* 1: mov (%rsi),%eax; add (%rdi,%rax,8),%rcx; add $4,%rsi; jmp 1b */
    expect("8b06 | 48030cc74883c604ebf4", HL_TURNS_OVERLAPPED);
    /* 1: xor %eax,%eax; add (%rsi),%eax; mov (%rdi,%rax,8),%rax; add $4,%rsi; jmp 1b */
    expect("31c00306 | 488b04c74883c604ebf2", HL_TURNS_OVERLAPPED);
    /* 1: mov (%rsi),%eax; add $4,%rsi; cmp %rcx,(%rdi,%rax,8); jne 1b; ret */
    expect("8b064883c604 | 48390cc775f4c3", HL_TURNS_INDEPENDENT);
    /* 1: call *%r12; add (%rbx,%rax,8),%rbp; jmp 1b */
    expect("41ffd4 | 48032cc3ebf7", HL_TURNS_INDEPENDENT);
    /* mov (%rdi,%rsi,8),%rax; ret */
    expect("| 488b04f7c3", HL_DEPENDENCE_UNKNOWN);
}

RUN_TESTS(cmocka_unit_test(the_address_needs_the_last_value),
          cmocka_unit_test(the_address_does_not_need_it))

#else

TEST(there_is_no_decoder_without_zydis)
{
    assert_null(hl_x86_64.decode);
}

RUN_TESTS(cmocka_unit_test(there_is_no_decoder_without_zydis))

#endif
