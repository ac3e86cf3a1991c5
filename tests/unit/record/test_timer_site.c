/* Machine code with a bar where the sample lands, registers by construction, and the access. */
#include <stdlib.h>

#include "code/x86_64/x86_64.h"
#include "record/timer/site.h"
#include "record/timer/timer.h"
#include "sample/data_source.h"
#include "support/code.h"
#include "support/test.h"

#ifdef HL_HAVE_ZYDIS

enum {
    FILE_ADDRESS = TEST_CODE_ADDRESS,
    LOAD_BIAS = 0x5000000,
    ZERO_FLAG = 1 << 6,
    DOWNWARDS = 1 << 10,
    RESUME = 1 << 16
};

#define ARRAY UINT64_C(0x7f0000100000)
#define OTHER UINT64_C(0x7f0000900000)
#define AX [HL_X86_AX]
#define BX [HL_X86_BX]
#define CX [HL_X86_CX]
#define DX [HL_X86_DX]
#define SI [HL_X86_SI]
#define DI [HL_X86_DI]
#define SP [HL_X86_SP]
#define FLAGS [HL_REGISTER_FLAGS]

struct place {
    struct hl_arena arena;
    struct hl_timer_site *site;
    uint64_t ip;
    bool is_thread_local;
};

static struct place place_in(const char *code)
{
    struct place place = {0};
    struct hl_error error;
    struct hl_function function;
    struct test_code *parsed = test_code_parse(&hl_x86_64, code, &place.arena);
    place.ip = parsed->bar;
    assert_true(hl_function_scan(&function, &parsed->code, parsed->range, &place.arena, &error));
    place.site = hl_site_new(&function, place.ip, &place.arena);
    assert_non_null(place.site);
    return place;
}

static struct hl_timer_access sample_at(struct place *place, struct hl_timer_registers registers)
{
    registers.values[HL_REGISTER_IP] = LOAD_BIAS + place->ip;
    registers.stack_address = registers.values[HL_X86_SP];
    return hl_site_access(place->site, &registers, &place->is_thread_local);
}

static struct hl_timer_access sample_once(const char *code, struct hl_timer_registers registers)
{
    struct place place = place_in(code);
    struct hl_timer_access access = sample_at(&place, registers);
    hl_arena_free(&place.arena);
    return access;
}

#define REGISTERS(...) ((struct hl_timer_registers){{__VA_ARGS__}})
#define SAMPLE(code, ...) sample_once(code, REGISTERS(__VA_ARGS__))

#define expect(sampled, expected_outcome, expected_address, expected_flags) \
    do {                                                                    \
        struct hl_timer_access found = (sampled);                           \
        assert_int_equal(found.outcome, expected_outcome);                  \
        assert_int_equal(found.address, expected_address);                  \
        assert_int_equal(found.flags, expected_flags);                      \
    } while (0)
#define expect_exact(sampled, address) expect(sampled, HL_TIMER_ADDRESS, address, 0)
#define expect_recomputed(sampled, address) \
    expect(sampled, HL_TIMER_ADDRESS, address, HL_TIMER_RECOMPUTED)
#define expect_doubtful(sampled, address) \
    expect(sampled, HL_TIMER_ADDRESS, address, HL_TIMER_LESS_CERTAIN)
#define expect_object(sampled, address) expect(sampled, HL_TIMER_OBJECT_ONLY, address, 0)
#define expect_none(sampled, outcome) expect(sampled, outcome, 0, 0)

TEST(a_lost_index_gives_way_to_the_next_one)
{
    /* 1: mov %rdx,%rax; imul %rcx,%rdx; shr $4,%rax; mov (%rsi,%rax,8),%rax | add %rax,%rdx; jmp 1b
     */
    expect_object(SAMPLE("4889d0 480fafd1 48c1e804 488b04c6 | 4801c2 ebec", SI = ARRAY, DX = 0x300,
                         AX = 0x50),
                  ARRAY + 8 * 0x35);
    /* 1: mov (%rsi,%rax,8),%rax; mov (%rsi,%rax,8),%rax | dec %ecx; jne 1b; ret */
    expect_object(SAMPLE("488b04c6 488b04c6 | ffc9 75f4 c3", SI = ARRAY, AX = 7), ARRAY + 56);
}

TEST(a_child_chosen_by_an_index_names_the_next_node)
{
    /* 1: movzbl (%rsi),%eax; inc %rsi; mov 16(%rdi,%rax,8),%rdi | test %rdi,%rdi; jne 1b; ret */
    static const char trie[] = "0fb606 48ffc6 488b7cc710 | 4885ff 75f0 c3";
    expect_object(SAMPLE(trie, DI = ARRAY, AX = 3), ARRAY + 16 + 24);
    expect_none(SAMPLE(trie, DI = 0, AX = 600), HL_TIMER_OVERWRITTEN);
}

/* Pairs of an address and its word, up to a 0. */
static bool read_words(void *context, uint64_t address, size_t size, uint64_t *value)
{
    for (const uint64_t *pair = context; pair[0] != 0; pair += 2) {
        if (pair[0] == address) {
            *value = hl_extend(pair[1], 8 * (unsigned)size, false);
            return true;
        }
    }
    return false;
}

#define MEMORY(...)                                           \
    .read_memory = read_words, .reader_context = (uint64_t[]) \
    {                                                         \
        __VA_ARGS__, 0                                        \
    }

/* mov (%rax),%rdx; add $8,%rax; mov 16(%rdx),%rdx | ret */
static const char through_pointer[] = "488b10 4883c008 488b5210 | c3";

TEST(a_lost_pointer_is_read_again_if_it_still_leads_to_what_was_loaded)
{
    struct hl_timer_registers registers = {{AX = ARRAY + 8, DX = 777777},
                                           MEMORY(ARRAY, OTHER, OTHER + 16, 777777)};
    expect_recomputed(sample_once(through_pointer, registers), OTHER + 16);
    registers.values DX = 777778;
    expect_none(sample_once(through_pointer, registers), HL_TIMER_OVERWRITTEN);
    registers = (struct hl_timer_registers){{AX = ARRAY + 8, DX = 777777}, MEMORY(ARRAY, OTHER)};
    expect_none(sample_once(through_pointer, registers), HL_TIMER_OVERWRITTEN);
}

TEST(a_lost_index_is_read_again)
{
    /* movslq (%rdi),%rax; movsbl (%rsi,%rax,4),%eax | ret */
    static const char gather[] = "486307 0fbe0486 | c3";
    struct hl_timer_registers registers = {{DI = OTHER, SI = ARRAY, AX = 0xffffff80},
                                           MEMORY(OTHER, 0xfffffffe, ARRAY - 8, 0x1280)};
    /* Another element may hold so small a number too. */
    expect(sample_once(gather, registers), HL_TIMER_OBJECT_ONLY, ARRAY - 8, HL_TIMER_RECOMPUTED);
    registers.values AX = 5;
    expect_object(sample_once(gather, registers), ARRAY);
}

TEST(what_is_read_again_must_not_be_a_moved_cursor_or_a_reused_frame)
{
    struct hl_timer_registers registers = {{AX = ARRAY + 8, DX = 777777},
                                           MEMORY(ARRAY, OTHER, OTHER + 16, 777777)};
    /* mov -8(%rax),%rdx; mov %rcx,-8(%rax); mov 16(%rdx),%rdx | ret */
    expect_none(sample_once("488b50f8 488948f8 488b5210 | c3", registers), HL_TIMER_OVERWRITTEN);
    for (uint64_t top = ARRAY - 4000; top <= ARRAY + 100; top += 4100) {
        registers.values SP = top;
        expect_none(sample_once(through_pointer, registers), HL_TIMER_OVERWRITTEN);
    }
}

TEST(forms_of_address)
{
    /* add -8(%rsi,%rdx,4), %eax | ret */
    expect_exact(SAMPLE("034496f8 | c3", SI = ARRAY, DX = 10), ARRAY + 32);
    /* mov 0x100(%rip), %eax | ret */
    expect_exact(SAMPLE("8b0500010000 | c3", 0), LOAD_BIAS + FILE_ADDRESS + 6 + 0x100);
    /* mov (%esi), %eax | ret */
    expect_exact(SAMPLE("678b06 | c3", SI = ARRAY), (uint32_t)ARRAY);
    /* push %rbx | ret */
    expect_exact(SAMPLE("53 | c3", SP = ARRAY), ARRAY);
    /* pop %rbx | ret */
    expect_exact(SAMPLE("5b | c3", SP = ARRAY), ARRAY - 8);
    /* push 16(%rsp) | ret */
    expect_exact(SAMPLE("ff742410 | c3", SP = ARRAY), ARRAY + 24);
    /* leave | ret */
    expect_exact(SAMPLE("c9 | c3", SP = ARRAY), ARRAY - 8);

    /* mov %fs:-16(,%rdx,8), %rax | ret */
    struct place place = place_in("64488b04d5f0ffffff | c3");
    expect_exact(sample_at(&place, REGISTERS(DX = 1)), (uint64_t)-8);
    assert_true(place.is_thread_local);
    hl_arena_free(&place.arena);
}

static void expect_kind(const char *code, unsigned op, unsigned size, bool locked)
{
    struct hl_timer_access access = SAMPLE(code, SI = ARRAY);
    assert_int_equal(access.op, op);
    assert_int_equal(access.size, size);
    assert_int_equal(access.locked, locked);
}

TEST(direction_size_and_lock)
{
    /* movzbl (%rsi), %eax | ret */
    expect_kind("0fb606 | c3", HL_OP_LOAD, 1, false);
    /* vmovups %zmm0, (%rsi) | ret */
    expect_kind("62f17c481106 | c3", HL_OP_STORE, 64, false);
    /* lock addl $1, (%rsi) | ret */
    expect_kind("f0830601 | c3", HL_OP_LOAD | HL_OP_STORE, 4, true);
    /* xchg %rax, (%rsi) | ret */
    expect_kind("488706 | c3", HL_OP_LOAD | HL_OP_STORE, 8, true);
    /* prefetcht0 (%rsi) | ret */
    expect_kind("0f180e | c3", HL_OP_PREFETCH, 1, false);
    /* mov (%rsi), %rax | inc %rax; mov %rax, (%rsi) */
    expect_kind("488b06 | 48ffc0488906", HL_OP_LOAD | HL_OP_STORE, 8, false);
    /* mov (%rsi), %rax | add $8, %rsi; mov %rax, (%rsi) */
    expect_kind("488b06 | 4883c608488906", HL_OP_LOAD, 8, false);
    /* mov -8(%rbp), %rax; mov (%rax), %rax | lea 1(%rax), %rdx; mov -8(%rbp), %rax; mov %rdx,
     * (%rax) */
    expect_kind("488b45f8 488b00 | 488d5001 488b45f8 488910", HL_OP_LOAD | HL_OP_STORE, 8, false);
    /* The same, storing through -16(%rbp). */
    expect_kind("488b45f8 488b00 | 488d5001 488b45f0 488910", HL_OP_LOAD, 8, false);
}

TEST(what_has_no_address)
{
    /* lea (%rsi), %rax | ret */
    expect_none(SAMPLE("488d06 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* nopl (%rsi) | ret */
    expect_none(SAMPLE("0f1f06 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* call *(%rsi) | ret */
    expect_none(SAMPLE("ff16 | c3", SI = ARRAY), HL_TIMER_AFTER_JUMP);
    /* | ret */
    expect_none(SAMPLE(" | c3", 0), HL_TIMER_AFTER_JUMP);
    /* vpgatherdd %ymm2, (%rsi,%ymm1,4), %ymm0 | ret */
    expect_none(SAMPLE("c4e26d90048e | c3", SI = ARRAY), HL_TIMER_UNSUPPORTED);
    /* mov %gs:(%rsi), %rax | ret */
    expect_none(SAMPLE("65488b06 | c3", SI = ARRAY), HL_TIMER_UNSUPPORTED);
    /* Inside a constant whose bytes read as a load. */
    expect_none(SAMPLE("b8 8b06 | 9090 c3", SI = ARRAY), HL_TIMER_UNKNOWN_CODE);
}

TEST(overwritten_registers_are_recomputed)
{
    /* mov %rbx, %rax; shr $40, %rax; and $0xff, %eax; mov (%rsi,%rax,8), %rax | ret */
    expect_recomputed(SAMPLE("4889d848c1e82825ff000000488b04c6 | c3", SI = ARRAY,
                             BX = UINT64_C(0x1203) << 40, AX = 99),
                      ARRAY + 24);
    /* movslq %ebx, %rax; mov (%rsi,%rax,4), %eax | ret */
    expect_recomputed(SAMPLE("4863c38b0486 | c3", SI = ARRAY, BX = 0xfffffffe), ARRAY - 8);
    /* mov %rax, %rbx; mov 8(%rax), %rax | ret */
    expect_recomputed(SAMPLE("4889c3488b4008 | c3", BX = ARRAY, AX = OTHER), ARRAY + 8);
    /* lea (%rsi,%rbx,8), %rax; inc %rbx; mov (%rax), %rax | ret */
    expect_recomputed(SAMPLE("488d04de48ffc3488b00 | c3", SI = ARRAY, BX = 3), ARRAY + 16);
    /* mov $1, %eax; shl %cl, %eax; mov (%rsi,%rax), %eax | ret */
    expect_recomputed(SAMPLE("b801000000d3e08b0406 | c3", SI = ARRAY, CX = 32 + 4), ARRAY + 16);
}

TEST(overwritten_registers_are_never_guessed)
{
    /* mov 8(%rax), %rax | ret */
    expect_none(SAMPLE("488b4008 | c3", AX = OTHER), HL_TIMER_OVERWRITTEN);
    /* mov (%rax), %rax | mov (%rax), %rax; ret */
    expect_none(SAMPLE("488b00 | 488b00c3", AX = OTHER), HL_TIMER_OVERWRITTEN);
    /* mov %rbx, %rax; neg %rbx; mov (%rax), %rax | ret */
    expect_none(SAMPLE("4889d848f7db488b00 | c3", BX = ARRAY), HL_TIMER_OVERWRITTEN);
    /* mov %rbx, %rax; mov %cl, %al; mov (%rax), %rax | ret */
    expect_none(SAMPLE("4889d888c8488b00 | c3", BX = ARRAY), HL_TIMER_OVERWRITTEN);
    /* jz 1f; mov %rbx, %rax; 1: mov (%rax), %rax | ret */
    expect_none(SAMPLE("74034889d8488b00 | c3", BX = ARRAY), HL_TIMER_OVERWRITTEN);
    /* mov %rbx, %rax; syscall; mov (%rax), %rax | ret */
    expect_none(SAMPLE("4889d80f05488b00 | c3", BX = ARRAY), HL_TIMER_OVERWRITTEN);
    /* mov (%rax,%rdx), %rax | ret */
    expect_none(SAMPLE("488b0410 | c3", DX = 0x200000), HL_TIMER_OVERWRITTEN);
}

TEST(objects_without_an_address)
{
    /* 1: mov 8(%rax), %rax | test %rax, %rax; jnz 1b */
    expect_object(SAMPLE("488b4008 | 4885c075f7", AX = OTHER), OTHER + 8);
    /* 1: mov 8(%rax), %rax | test %rax, %rax; jnz 1b */
    expect_none(SAMPLE("488b4008 | 4885c075f7", AX = 0), HL_TIMER_OVERWRITTEN);
    /* 1: mov -8(%rbp), %rax; mov (%rax), %rax | mov %rax, -8(%rbp); jmp 1b */
    expect_object(SAMPLE("488b45f8488b00 | 488945f8ebf3", AX = OTHER), OTHER);
    /* 1: mov (%rax), %rax | mov 16(%rax), %rax; jmp 1b */
    expect_none(SAMPLE("488b00 | 488b4010ebf7", AX = OTHER), HL_TIMER_OVERWRITTEN);
    /* mov (%rsi,%rax,8), %rax | ret */
    expect_object(SAMPLE("488b04c6 | c3", SI = ARRAY, AX = 5), ARRAY);
    /* 1: mov (%rsi,%rax,8), %rax | dec %ecx; jnz 1b */
    expect_object(SAMPLE("488b04c6 | ffc975f8", SI = ARRAY, AX = -5), ARRAY - 40);
    /* movzbl (%rax,%rsi), %eax | ret */
    expect_object(SAMPLE("0fb60430 | c3", SI = ARRAY, AX = 5), ARRAY);
}

TEST(the_flags_tell_which_way_was_taken)
{
    /* jz 1f; mov (%rsi), %eax; 1: | ret */
    const char *joined = "74028b06 | c3";
    expect_exact(SAMPLE(joined, SI = ARRAY), ARRAY);
    expect_none(SAMPLE(joined, SI = ARRAY, FLAGS = ZERO_FLAG), HL_TIMER_AFTER_JUMP);
    /* jz 1f; add (%rsi), %eax; 1: | ret */
    joined = "74020306 | c3";
    expect_doubtful(SAMPLE(joined, SI = ARRAY, FLAGS = ZERO_FLAG), ARRAY);
    expect_none(SAMPLE(joined, SI = 0, FLAGS = ZERO_FLAG), HL_TIMER_AFTER_JUMP);

    /* mov (%rdi), %eax; 1: | add $4, %rsi; cmp %eax, (%rsi); jnz 1b */
    const char *loop = "8b07 | 4883c604390675f8";
    expect_doubtful(SAMPLE(loop, SI = ARRAY, DI = OTHER), ARRAY);
    expect_exact(SAMPLE(loop, SI = ARRAY, DI = OTHER, FLAGS = ZERO_FLAG), OTHER);
    /* 1: cmp %eax, (%rsi); jl 1b | ret */
    expect_exact(SAMPLE("39067cfc | c3", SI = ARRAY), ARRAY);
}

TEST(the_registers_tell_which_way_was_taken)
{
    /* cmp %rcx, %rdx; jne 1f; add (%rsi), %eax; 1: | ret */
    const char *compared = "4839ca 7502 0306 | c3";
    expect_exact(SAMPLE(compared, SI = ARRAY, AX = 1, CX = 7, DX = 7), ARRAY);
    expect_none(SAMPLE(compared, SI = ARRAY, AX = 0, CX = 7, DX = 9), HL_TIMER_AFTER_JUMP);
    /* cmpb $0, (%rdi); jne 1f; cmp %rcx, %rcx; movzbl (%rsi), %eax; 1: | ret */
    const char *widened = "803f00 7506 4839c9 0fb606 | c3";
    expect_exact(SAMPLE(widened, SI = ARRAY, DI = OTHER, AX = 5, FLAGS = ZERO_FLAG), ARRAY);
    expect_none(SAMPLE(widened, SI = ARRAY, DI = OTHER, AX = 256, FLAGS = ZERO_FLAG),
                HL_TIMER_AFTER_JUMP);
}

/* The last of several samples, in which rsi moves far and rdi moves by `step`. */
static struct hl_timer_access after_several(const char *code, uint64_t step)
{
    struct place place = place_in(code);
    struct hl_timer_access access;
    for (uint64_t i = 5; i-- > 0;)
        access =
            sample_at(&place, REGISTERS(SI = ARRAY + (i << 20), DI = OTHER + i * step, AX = 1));
    hl_arena_free(&place.arena);
    return access;
}

TEST(a_miss_is_not_charged_to_a_cached_comparison)
{
    /* addl $1, (%rsi); 1: | ret; cmpb $0, (%rdi); jne 1b */
    expect_doubtful(after_several("830601 | c3 803f00 75fa", 0), ARRAY);
    /* cmpb $0, (%rdi); jne 1f; addl $1, (%rsi); 1: | ret */
    expect_doubtful(after_several("803f00 7503 830601 | c3", 64), ARRAY);
    /* addl $1, (%rsi); 1: | cmpb $0, (%rdi); jne 1b */
    expect_doubtful(after_several("830601 | 803f00 75fb", 0), ARRAY);
    /* addl $1, (%rdi); 1: | ret; cmpb $0, (%rsi); jne 1b */
    expect_doubtful(after_several("830701 | c3 803e00 75fa", 0), ARRAY);
    /* mov (%rax), %rax; 1: | ret; cmpb $0, (%rdi); jne 1b */
    expect(after_several("488b00 | c3 803f00 75fa", 0), HL_TIMER_OVERWRITTEN, 0,
           HL_TIMER_LESS_CERTAIN);
    /* call *%rax; 1: | ret; cmpb $0, (%rdi); jne 1b */
    expect_none(after_several("ffd0 | c3 803f00 75fa", 0), HL_TIMER_AFTER_JUMP);
    /* The first again, where both may miss. */
    expect_none(after_several("830601 | c3 803f00 75fa", 1 << 20), HL_TIMER_AFTER_JUMP);
}

TEST(the_instruction_is_known_without_the_address)
{
    /* nop; mov 8(%rax), %rax | ret */
    struct hl_timer_access lost = SAMPLE("90 488b4008 | c3", AX = OTHER);
    assert_true(lost.has_access_ip && lost.access_distance == 4);
    /* 1: mov 8(%rax), %rax | test %rax, %rax; jnz 1b */
    struct hl_timer_access object = SAMPLE("488b4008 | 4885c075f7", AX = OTHER);
    assert_true(object.has_access_ip && object.access_distance == 4);
    /* ret; 1: | ret; cmpb $0, (%rsi); jne 1b */
    assert_int_equal(SAMPLE("c3 | c3 803e00 75fa", SI = ARRAY).access_distance, -1);
    /* imul %rax, %rdx | ret */
    assert_false(SAMPLE("480fafd0 | c3", 0).has_access_ip);
}

TEST(a_fault_is_charged_to_the_instruction_that_waits)
{
    /* mov (%rdi), %ecx | mov %rax, 8(%rsi) */
    struct hl_timer_access store =
        SAMPLE("8b0f | 48894608", SI = ARRAY, DI = OTHER, FLAGS = RESUME);
    expect(store, HL_TIMER_ADDRESS, ARRAY + 8, HL_TIMER_PAGE_FAULT);
    assert_true(store.op == HL_OP_STORE && store.has_access_ip && store.access_distance == 0);
    /* mov (%rdi), %ecx | push %rbx */
    expect_none(SAMPLE("8b0f | 53", DI = OTHER, SP = ARRAY, FLAGS = RESUME), HL_TIMER_NO_ACCESS);
}

TEST(quick_instructions_retire_with_the_access_before_them)
{
    /* 1: add (%rax), %rdx; add $8, %rax; cmp %rcx, %rax | jne 1b; ret */
    expect(SAMPLE("480310 4883c008 4839c8 | 75f4c3", AX = ARRAY + 8), HL_TIMER_ADDRESS, ARRAY,
           HL_TIMER_SKIDDED);
    /* The same, sampled after the jump. */
    expect(SAMPLE("480310 4883c008 4839c8 75f4 | c3", AX = ARRAY + 8, FLAGS = ZERO_FLAG),
           HL_TIMER_ADDRESS, ARRAY, HL_TIMER_SKIDDED);
    /* mov (%rsi), %rax; add %rax, %rdx | ret */
    expect(SAMPLE("488b06 4801c2 | c3", SI = ARRAY), HL_TIMER_ADDRESS, ARRAY, HL_TIMER_SKIDDED);
    /* mov (%rsi), %rax; add %rax, %rdx; xor %rdx, %rcx | ret */
    expect_none(SAMPLE("488b06 4801c2 4831d1 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* mov (%rsi), %rax; imul %rax, %rdx | ret */
    expect_none(SAMPLE("488b06 480fafd0 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* mov (%rsi), %rax; mov %rax, %rsi | ret */
    expect(SAMPLE("488b06 4889c6 | c3", SI = ARRAY, AX = ARRAY), HL_TIMER_OVERWRITTEN, 0,
           HL_TIMER_SKIDDED);
    /* mov (%rsi), %rax; jmp 1f; ret; 1: | ret */
    expect(SAMPLE("488b06 eb01 c3 | c3", SI = ARRAY), HL_TIMER_ADDRESS, ARRAY, HL_TIMER_SKIDDED);
    /* mov (%rsi), %rax; five times nop | ret */
    expect_none(SAMPLE("488b06 9090909090 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* jz 1f; add (%rsi), %eax; 1: nop | ret */
    expect_none(SAMPLE("7402 0306 90 | c3", SI = ARRAY, FLAGS = ZERO_FLAG), HL_TIMER_NO_ACCESS);
}

TEST(a_fence_waits_for_the_store_before_it)
{
    /* mov %rax, (%rsi); lock addl $0, -64(%rsp) | ret */
    expect(SAMPLE("488906 f0834424c000 | c3", SI = ARRAY, SP = OTHER), HL_TIMER_ADDRESS, ARRAY,
           HL_TIMER_SKIDDED);
    /* mov %rax, (%rsi); mfence | ret */
    expect(SAMPLE("488906 0faef0 | c3", SI = ARRAY), HL_TIMER_ADDRESS, ARRAY, HL_TIMER_SKIDDED);
    /* mov (%rsi), %rax; mfence | ret */
    expect_none(SAMPLE("488b06 0faef0 | c3", SI = ARRAY), HL_TIMER_NO_ACCESS);
    /* mov %rax, (%rsi); lock addl $1, -64(%rsp) | ret */
    expect_exact(SAMPLE("488906 f0834424c001 | c3", SI = ARRAY, SP = OTHER), OTHER - 64);
}

TEST(string_instructions)
{
    /* nop | rep stosb */
    expect_exact(SAMPLE("90 | f3aa", DI = ARRAY, CX = 5), ARRAY);
    /* nop | rep stosb */
    expect_none(SAMPLE("90 | f3aa", DI = ARRAY, CX = 0), HL_TIMER_NO_ACCESS);
    /* lodsl | ret */
    expect_exact(SAMPLE("ad | c3", SI = ARRAY), ARRAY - 4);
    /* lodsl | ret */
    expect_exact(SAMPLE("ad | c3", SI = ARRAY, FLAGS = DOWNWARDS), ARRAY + 4);

    /* nop | rep movsb */
    struct place place = place_in("90 | f3a4");
    sample_at(&place, REGISTERS(SI = ARRAY, DI = OTHER, CX = 5));
    for (uint64_t from = ARRAY + (1 << 20); from < OTHER; from += 1 << 20)
        expect_doubtful(sample_at(&place, REGISTERS(SI = from, DI = OTHER, CX = 5)), from);
    unsigned ops = 0;
    for (uint64_t to = 2 * OTHER; to < 2 * OTHER + (4 << 20); to += 1 << 20)
        ops |= sample_at(&place, REGISTERS(SI = to + ARRAY, DI = to, CX = 5)).op;
    assert_int_equal(ops, HL_OP_LOAD | HL_OP_STORE);
    hl_arena_free(&place.arena);
}

TEST(any_bytes_can_be_analysed)
{
    uint64_t seed = 3;
    size_t addresses = 0;
    for (int round = 0; round < 1000; round++) {
        uint64_t words[8];
        struct hl_timer_registers registers;
        for (size_t i = 0; i < HL_COUNT(words); i++)
            words[i] = test_random(&seed);
        for (size_t i = 0; i < HL_COUNT(registers.values); i++)
            registers.values[i] = test_random(&seed) >> 20;

        struct hl_arena arena = {0};
        struct hl_error error;
        struct hl_function function;
        struct test_code *code = test_code_of(&hl_x86_64, words, sizeof(words), &arena);
        assert_true(hl_function_scan(&function, &code->code, code->range, &arena, &error));
        for (size_t offset = 0; offset <= sizeof(words); offset++) {
            bool is_thread_local;
            struct hl_timer_site *site = hl_site_new(&function, FILE_ADDRESS + offset, &arena);
            struct hl_timer_access access = hl_site_access(site, &registers, &is_thread_local);
            assert_true(access.outcome <= HL_TIMER_OBJECT_ONLY ? access.op : !access.address);
            addresses += access.outcome == HL_TIMER_ADDRESS;
        }
        hl_arena_free(&arena);
    }
    assert_true(addresses > 1000);
}

TEST(a_lost_base_comes_from_its_stack_slot)
{
    const uint64_t frame[] = {0, ARRAY};
    struct hl_timer_registers registers = {
        {DX = 64, SP = OTHER, [HL_X86_BP] = OTHER + 16}, (const uint8_t *)frame, sizeof(frame)};
    /* mov -8(%rbp), %rax; add %rdx, %rax; mov 8(%rax), %rax | ret */
    const char *code = "488b45f8 4801d0 488b4008 | c3";
    expect_recomputed(sample_once(code, registers), ARRAY + 72);
    /* The same, with movl $0, -4(%rbp) in between; then with -12(%rbp), which is another slot. */
    expect_none(sample_once("488b45f8 c745fc00000000 4801d0 488b4008 | c3", registers),
                HL_TIMER_OVERWRITTEN);
    expect_recomputed(sample_once("488b45f8 c745f400000000 4801d0 488b4008 | c3", registers),
                      ARRAY + 72);
    /* A leaf keeps its slots below the stack pointer, where the kernel copies nothing. */
    registers.values[HL_X86_SP] = OTHER + 16;
    expect_none(sample_once(code, registers), HL_TIMER_OVERWRITTEN);
}

RUN_TESTS(cmocka_unit_test(a_lost_base_comes_from_its_stack_slot),
          cmocka_unit_test(a_lost_index_gives_way_to_the_next_one),
          cmocka_unit_test(a_lost_pointer_is_read_again_if_it_still_leads_to_what_was_loaded),
          cmocka_unit_test(a_lost_index_is_read_again),
          cmocka_unit_test(what_is_read_again_must_not_be_a_moved_cursor_or_a_reused_frame),
          cmocka_unit_test(a_child_chosen_by_an_index_names_the_next_node),
          cmocka_unit_test(forms_of_address), cmocka_unit_test(direction_size_and_lock),
          cmocka_unit_test(what_has_no_address),
          cmocka_unit_test(overwritten_registers_are_recomputed),
          cmocka_unit_test(overwritten_registers_are_never_guessed),
          cmocka_unit_test(objects_without_an_address),
          cmocka_unit_test(the_flags_tell_which_way_was_taken),
          cmocka_unit_test(quick_instructions_retire_with_the_access_before_them),
          cmocka_unit_test(the_registers_tell_which_way_was_taken),
          cmocka_unit_test(a_miss_is_not_charged_to_a_cached_comparison),
          cmocka_unit_test(the_instruction_is_known_without_the_address),
          cmocka_unit_test(a_fault_is_charged_to_the_instruction_that_waits),
          cmocka_unit_test(a_fence_waits_for_the_store_before_it),
          cmocka_unit_test(string_instructions), cmocka_unit_test(any_bytes_can_be_analysed))

#else

TEST(the_timer_says_that_it_is_unavailable)
{
    struct hl_error error;
    assert_null(hl_timer_decoder_new(NULL, &error));
    assert_contains(error.message, "unavailable");
}

RUN_TESTS(cmocka_unit_test(the_timer_says_that_it_is_unavailable))

#endif
