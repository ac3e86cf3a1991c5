#include "base/compiler.h"
#include "code/aarch64/aarch64.h"
#include "code/calls.h"
#include "code/x86_64/x86_64.h"
#include "support/test.h"

enum { START = 0x401040, CALLEE = START + 9000 };
static uint8_t text[20000];

static size_t read_text(const void *source, uint64_t address, void *bytes, size_t size)
{
    (void)source;
    if (address - START >= sizeof(text))
        return 0;
    size = HL_MIN(size, sizeof(text) - (size_t)(address - START));
    memcpy(bytes, text + (address - START), size);
    return size;
}

static void put_word(size_t offset, uint32_t word)
{
    for (size_t at = 0; at < sizeof(word); at++)
        text[offset + at] = (uint8_t)(word >> 8 * at);
}

static void expect_calls(const struct hl_architecture *architecture, const size_t *offsets,
                         size_t count)
{
    uint64_t calls[8];
    const struct hl_code code = {architecture, read_text};
    assert_int_equal(hl_find_calls(&code, CALLEE, calls, HL_COUNT(calls)), count);
    for (size_t at = 0; at < count; at++)
        assert_int_equal(calls[at], START + offsets[at]);
    assert_int_equal(hl_find_calls(&code, CALLEE, calls, 1), 1);
    assert_int_equal(hl_find_calls(&code, CALLEE + 4, calls, HL_COUNT(calls)), 0);
}

TEST(x86_calls_are_found_at_both_ends_and_across_chunks)
{
    for (size_t middle = 4090; middle < 4110; middle++) {
        const size_t offsets[] = {0, middle, sizeof(text) - 5};
        memset(text, 0xe8, sizeof(text));
        for (size_t at = 0; at < HL_COUNT(offsets); at++)
            put_word(offsets[at] + 1, (uint32_t)(CALLEE - (START + offsets[at] + 5)));
        expect_calls(&hl_x86_64, offsets, HL_COUNT(offsets));
    }
}

TEST(aarch64_calls_are_found_and_jumps_are_not)
{
    memset(text, 0, sizeof(text));
    put_word(8996, 0x94000001); /* bl .+4 */
    put_word(9004, 0x17ffffff); /* b .-4 */
    put_word(9008, 0x97fffffe); /* bl .-8 */
    expect_calls(&hl_aarch64, (const size_t[]){8996, 9008}, 2);
}

RUN_TESTS(cmocka_unit_test(x86_calls_are_found_at_both_ends_and_across_chunks),
          cmocka_unit_test(aarch64_calls_are_found_and_jumps_are_not))
