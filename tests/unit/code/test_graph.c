/* Functions in machine code, and their blocks as "offset>successor,successor". */
#include "base/buffer.h"
#include "code/graph.h"
#include "code/x86_64/x86_64.h"
#include "support/code.h"
#include "support/test.h"

#ifdef HL_HAVE_ZYDIS

static unsigned offset_of(const struct hl_flow_graph *graph, uint32_t block)
{
    return (unsigned)(graph->instructions[graph->blocks[block].first].address - TEST_CODE_ADDRESS);
}

static void expect_links_agree(const struct hl_flow_graph *graph)
{
    size_t forwards = 0;
    size_t backwards = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct hl_basic_block *block = &graph->blocks[i];
        for (uint32_t j = 0; j < block->count; j++)
            assert_int_equal(hl_flow_graph_block_of(graph, &graph->instructions[block->first + j]),
                             i);
        for (uint32_t j = 0; j < block->successor_count; j++)
            forwards += i * graph->block_count + block->successors[j];
        for (uint32_t j = 0; j < block->predecessor_count; j++)
            backwards += block->predecessors[j] * graph->block_count + i;
    }
    assert_int_equal(forwards, backwards);
}

static void expect_graph(const char *text, struct hl_graph_request request, const char *expected)
{
    struct hl_arena arena = {0};
    struct hl_error error;
    struct hl_flow_graph graph;
    struct test_code *code = test_code_parse(&hl_x86_64, text, &arena);
    request.code = &code->code;
    if (!request.parts) {
        request.parts = &code->range;
        request.part_count = 1;
    }
    assert_true(hl_flow_graph_build(&graph, &request, &arena, &error));

    const char *found = "";
    for (uint32_t i = 0; i < graph.block_count; i++) {
        found = hl_arena_format(&arena, "%s%s%u", found, i ? " " : "", offset_of(&graph, i));
        for (uint32_t j = 0; j < graph.blocks[i].successor_count; j++)
            found = hl_arena_format(&arena, "%s%c%u", found, j ? ',' : '>',
                                    offset_of(&graph, graph.blocks[i].successors[j]));
    }
    assert_string_equal(found, expected);
    expect_links_agree(&graph);
    hl_arena_free(&arena);
}

#define PLAIN ((struct hl_graph_request){0})

TEST(branches_loops_and_padding)
{
    /* xor %eax, %eax; 1: inc %eax; jnz 1b; ret */
    expect_graph("31c0 ffc0 75fc c3", PLAIN, "0>2 2>2,6 6");
    /* jmp 1f; nop; nop; 1: ret */
    expect_graph("eb02 9090 c3", PLAIN, "0>4 2 4");
    /* nop; 1: jmp 1b */
    expect_graph("90 ebfe", PLAIN, "0>1 1>1");
}

static bool never(void *context, const struct hl_instruction *call)
{
    (void)context, (void)call;
    return true;
}

TEST(a_call_that_never_returns_ends_its_block)
{
    /* jz 1f; call *%rax; 1: ret */
    expect_graph("7402 ffd0 c3", PLAIN, "0>2,4 2>4 4");
    expect_graph("7402 ffd0 c3", (struct hl_graph_request){.never_returns = never}, "0>2,4 2 4");
}

TEST(cold_parts)
{
    /* 0: inc %eax; jmp 1f; (other code); entry: jz 0b; 1: ret */
    const struct hl_code_range parts[] = {{TEST_CODE_ADDRESS + 6, 3}, {TEST_CODE_ADDRESS, 4}};
    expect_graph("ffc0 eb04 cccc 74f8 c3", (struct hl_graph_request){NULL, parts, 2},
                 "0>8 6>0,8 8");
}

TEST(jump_tables)
{
    /*
     * cmp $1, %edi; ja 2f; lea table(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax;
     * jmp *%rax; 0: ret; 1: ret; 2: ret; table: 0b, 1b, and beyond its end the entry
     */
    expect_graph("83ff01 7712 488d150c000000 486304ba 4801d0 ffe0 c3 c3 c3 / "
                 "fdffffff feffffff e8ffffff",
                 PLAIN, "0>5,23 5>21,22 21 22 23");
    /* jmp *first(,%rdi,8); 0: jmp *second(,%rsi,8); 1: ret; 2: ret; first: 0b, 1b; second: 2b */
    expect_graph("ff24fd10100000 ff24f520100000 c3 c3 / "
                 "0710000000000000 0e10000000000000 0f10000000000000",
                 PLAIN, "0>7,14 7>15 14 15");
}

TEST(any_bytes_make_a_sound_graph)
{
    uint64_t seed = 5;
    size_t blocks = 0;
    for (int round = 0; round < 500; round++) {
        uint64_t words[16];
        for (size_t i = 0; i < HL_COUNT(words); i++)
            words[i] = test_random(&seed);
        struct hl_arena arena = {0};
        struct hl_error error;
        struct hl_flow_graph graph;
        struct test_code *code = test_code_of(&hl_x86_64, words, sizeof(words), &arena);
        struct hl_graph_request request = {&code->code, &code->range, 1};
        if (hl_flow_graph_build(&graph, &request, &arena, &error)) {
            expect_links_agree(&graph);
            blocks += graph.block_count;
        }
        hl_arena_free(&arena);
    }
    assert_true(blocks > 500);
}

RUN_TESTS(cmocka_unit_test(branches_loops_and_padding),
          cmocka_unit_test(a_call_that_never_returns_ends_its_block), cmocka_unit_test(cold_parts),
          cmocka_unit_test(jump_tables), cmocka_unit_test(any_bytes_make_a_sound_graph))

#else

TEST(there_is_no_decoder_without_zydis)
{
    assert_null(hl_x86_64.decode);
}

RUN_TESTS(cmocka_unit_test(there_is_no_decoder_without_zydis))

#endif
