#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "support/test.h"

TEST(whole_numbers_print_as_printf_does)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        uint64_t value = test_random(&seed) >> round % 64;
        char expected[128];
        snprintf(expected, sizeof(expected), "%9" PRIu64 "%08" PRIx64 "%" PRId64, value, value,
                 (int64_t)value);
        struct hl_buffer text = {0};
        hl_buffer_add_decimal(&text, value, 9);
        hl_buffer_add_hex(&text, value, 8);
        hl_buffer_add_signed(&text, (int64_t)value);
        assert_string_equal(hl_buffer_string(&text), expected);
        hl_buffer_free(&text);
    }
}

TEST(real_numbers_read_back_exactly)
{
    uint64_t seed = 2;
    for (int round = 0; round < 5000; round++) {
        double value = round % 2 ? ldexp((double)(int64_t)test_random(&seed), round % 400 - 250)
                                 : (double)(test_random(&seed) % 10000000) / 1000;
        struct hl_buffer text = {0};
        hl_buffer_add_real(&text, value);
        double parsed;
        assert_true(strtod(hl_buffer_string(&text), NULL) == value);
        assert_true(hl_parse_real(hl_span_of(text.data), &parsed) && parsed == value);
        hl_buffer_free(&text);
    }
}

TEST(a_number_is_the_whole_span)
{
    uint64_t value;
    double real;
    assert_true(hl_parse_unsigned(hl_span_of("0XfF"), 0, &value) && value == 255);
    assert_true(hl_parse_unsigned(hl_span_of("010"), 0, &value) && value == 10);
    const char *const wrong[] = {"", "0x", "-1", " 1", "1 ", "12a", "18446744073709551616"};
    for (size_t index = 0; index < HL_COUNT(wrong); index++)
        assert_false(hl_parse_unsigned(hl_span_of(wrong[index]), 0, &value));
    const char *const not_real[] = {"", "1,5", "nan", "inf", "1e999", "1.2.3", " 1"};
    for (size_t index = 0; index < HL_COUNT(not_real); index++)
        assert_false(hl_parse_real(hl_span_of(not_real[index]), &real));
}

TEST(only_valid_utf8_decodes)
{
    uint32_t code_point;
    assert_int_equal(hl_utf8_decode("\xe2\x82\xac", 3, &code_point), 3);
    assert_int_equal(code_point, 0x20ac);
    const char *const wrong[] = {"\x80",         "\xc0\xaf",         "\xe2\x82",
                                 "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    for (size_t index = 0; index < HL_COUNT(wrong); index++)
        assert_int_equal(hl_utf8_decode(wrong[index], strlen(wrong[index]), &code_point), 0);
}

TEST(edit_distance_ignores_case_and_stops_at_the_limit)
{
    assert_int_equal(hl_edit_distance(hl_span_of("Kitten"), hl_span_of("sitTing"), 5), 3);
    assert_int_equal(hl_edit_distance(hl_span_of("kitten"), hl_span_of("sitting"), 1), 2);
}

RUN_TESTS(cmocka_unit_test(whole_numbers_print_as_printf_does),
          cmocka_unit_test(real_numbers_read_back_exactly),
          cmocka_unit_test(a_number_is_the_whole_span), cmocka_unit_test(only_valid_utf8_decodes),
          cmocka_unit_test(edit_distance_ignores_case_and_stops_at_the_limit))
