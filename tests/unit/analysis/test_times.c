#include "analysis/scan/times.h"
#include "sample/sample.h"
#include "support/test.h"

TEST(seconds_are_exact_to_the_nanosecond)
{
    uint64_t time;
    assert_true(hl_parse_seconds(hl_span_of("18000000000.000000001"), &time));
    assert_int_equal(time, UINT64_C(18000000000000000001));
    assert_true(hl_parse_seconds(hl_span_of("2."), &time));
    assert_int_equal(time, 2000000000);
    const char *const wrong[] = {"", ".5", "1.0000000001", "1e3", "1.5s", "18446744074"};
    for (size_t at = 0; at < HL_COUNT(wrong); at++)
        assert_false(hl_parse_seconds(hl_span_of(wrong[at]), &time));
}

TEST(a_range_may_be_open_at_either_end)
{
    struct hl_number_range range;
    assert_true(hl_parse_time_range(hl_span_of("1.5,"), &range));
    assert_true(range.first == 1500000000 && range.last == HL_NO_TIME - 1);
    assert_true(hl_parse_time_range(hl_span_of(",2"), &range));
    assert_true(range.first == 0 && range.last == 2000000000);
    assert_false(hl_parse_time_range(hl_span_of("2,1"), &range));
}

TEST(shares_are_ranges_or_numbered_slices)
{
    struct hl_share_range range;
    assert_true(hl_parse_share_range(hl_span_of("25%-50%"), &range));
    assert_true(range.first == 0.25 && range.last == 0.5);
    assert_true(hl_parse_share_range(hl_span_of("25%/3"), &range));
    assert_true(range.first == 0.5 && range.last == 0.75);
    assert_false(hl_parse_share_range(hl_span_of("25%/5"), &range));
    assert_false(hl_parse_share_range(hl_span_of("25-50"), &range));
}

RUN_TESTS(cmocka_unit_test(seconds_are_exact_to_the_nanosecond),
          cmocka_unit_test(a_range_may_be_open_at_either_end),
          cmocka_unit_test(shares_are_ranges_or_numbered_slices))
