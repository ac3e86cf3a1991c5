#include <inttypes.h>
#include <stdio.h>

#include "base/digits.h"
#include "support/test.h"

static void check(uint64_t value, size_t width)
{
    char expected[32];
    char written[32];
    snprintf(expected, sizeof(expected), "%*" PRIu64, (int)width, value);
    *hl_write_decimal(written, value, width) = '\0';
    assert_string_equal(written, expected);
    snprintf(expected, sizeof(expected), "%0*" PRIx64, (int)width, value);
    *hl_write_hex(written, value, width) = '\0';
    assert_string_equal(written, expected);
}

TEST(digits_equal_printfs)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 20000; round++)
        check(test_random(&seed) >> round % 64, round % 17);
    for (uint64_t power = 1, digits = 1; digits <= HL_MOST_DECIMAL_DIGITS; power *= 10, digits++) {
        check(power - 1, 0);
        check(power, 0);
    }
    check(UINT64_MAX, 0);
}

RUN_TESTS(cmocka_unit_test(digits_equal_printfs))
