#include "base/compiler.h"
#include "code/aarch64/aarch64.h"
#include "code/jump_tables.h"
#include "support/test.h"

enum { START = 0x400000, STUBS = 300, WORDS = 4 };

static struct hl_instruction instructions[STUBS * WORDS];
static size_t reads;

static size_t read_zeros(const void *source, uint64_t address, void *bytes, size_t size)
{
    (void)source, (void)address;
    reads++;
    memset(bytes, 0, size);
    return size;
}

/* Each stub takes another address, and ends in a jump through what it loaded. */
static void search_stubs(uint32_t load)
{
    for (uint32_t at = 0; at < HL_COUNT(instructions); at++) {
        const uint32_t stub[WORDS] = {
            0x90000110,                        /* adrp x16, .+0x20000 */
            load,                              /* into x17 */
            0x91000210 | at / WORDS * 8 << 10, /* add x16, x16, #offset */
            0xd61f0220,                        /* br x17 */
        };
        uint32_t word = stub[at % WORDS];
        const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                                 (uint8_t)(word >> 24)};
        assert_true(hl_aarch64.decode(bytes, sizeof(bytes), START + 4 * at, &instructions[at]));
    }
    const struct hl_code code = {&hl_aarch64, read_zeros};
    struct hl_edge_list edges = {0};
    reads = 0;
    assert_true(hl_add_table_edges(instructions, HL_COUNT(instructions), &code, SIZE_MAX, &edges));
    assert_int_equal(edges.count, 0);
}

TEST(a_plt_has_no_tables)
{
    search_stubs(0xf9400211); /* ldr x17, [x16] */
    assert_int_equal(reads, 0);
}

TEST(computed_gotos_read_each_variable_once)
{
    search_stubs(0xf9400011); /* ldr x17, [x0] */
    assert_in_range(reads, 1, STUBS * WORDS);
}

RUN_TESTS(cmocka_unit_test(a_plt_has_no_tables),
          cmocka_unit_test(computed_gotos_read_each_variable_once))
