#include <inttypes.h>
#include <math.h>

#include "import/counts/file.h"
#include "import/counts/json_repair.h"
#include "import/counts/number.h"
#include "import/counts/prefix.h"
#include "support/test.h"

TEST(counts_in_every_locale)
{
    static const char *const spellings[] = {"1234567.5",   "1,234,567.50", "1.234.567,50",
                                            "1 234 567,5", "1'234'567.5",  "12,34,567.5"};
    struct hl_reading reading;
    for (size_t at = 0; at < HL_COUNT(spellings); at++) {
        struct hl_number_style style = {0};
        assert_int_equal(hl_parse_count(hl_span_of(spellings[at]), false, &style, &reading),
                         HL_NUMBER_GOOD);
        assert_true(reading.value == 1234567.5);
    }
    struct hl_number_style style = {0};
    assert_int_equal(hl_parse_count(hl_span_of("1.234"), false, &style, &reading),
                     HL_NUMBER_AMBIGUOUS);
    assert_int_equal(hl_parse_count(hl_span_of("1,2,3"), false, &style, &reading), HL_NUMBER_BAD);
    assert_int_equal(hl_parse_count(hl_span_of("4.68E+09"), true, &style, &reading),
                     HL_NUMBER_ROUNDED);
}

TEST(a_prefix_matches_by_its_shape)
{
    const char *first = "May  9 10:00:00 db[7]: row";
    struct hl_line_prefix prefix = hl_line_prefix_of(hl_span_of(first), strstr(first, "row"));
    struct hl_span line = hl_span_of("June 10 9:01:02 host[1234]:   5 cycles");
    assert_true(hl_drop_line_prefix(&prefix, &line));
    assert_true(hl_span_is(line, "   5 cycles"));
    line = hl_span_of("June 10 9:01 host[1234]: 5 cycles");
    assert_false(hl_drop_line_prefix(&prefix, &line));
}

TEST(perfs_json_is_repaired_in_pieces)
{
    static const char *const pieces[] = {"{\"a\" : 100,00, \"b\" : -n", "an \"c\" : \"x\\",
                                         "\"\\q,\", }"};
    struct hl_json_repair repair = {0};
    struct hl_buffer out = {0};
    for (size_t at = 0; at < HL_COUNT(pieces); at++)
        hl_repair_json(&repair, hl_span_of(pieces[at]), &out);
    assert_string_equal(hl_buffer_string(&out),
                        "{\"a\":\"100,00\",\"b\":\"-nan\",\"c\":\"x\\\"q,\"}");
    hl_buffer_free(&out);
}

/* A line for each count: TIME SCOPE NAME VALUE COVERAGE */
static bool describe(void *out, const struct hl_counts_snapshot *snapshot, struct hl_error *error)
{
    (void)error;
    for (size_t at = 0; at < snapshot->place_count; at++) {
        const struct hl_counts_place *place = &snapshot->places[at];
        const struct hl_occasion *occasion = &place->occasion;
        for (size_t row = 0; row < place->count; row++)
            hl_buffer_format(out, "%g %s %s %" PRIu64 " %g\n",
                             isnan(occasion->time) ? 0 : occasion->time,
                             occasion->scope ? occasion->scope : "all", place->counters[row].name,
                             place->readings[row].whole, place->readings[row].coverage);
    }
    return true;
}

static void check_file(const void *bytes, size_t size, const char *expected)
{
    struct hl_buffer out = {0};
    struct hl_error error;
    assert_succeeds(
        hl_counts_read_file(test_write_file("counts", bytes, size), describe, &out, NULL, &error),
        error);
    assert_string_equal(hl_buffer_string(&out), expected);
    hl_buffer_free(&out);
}

static void check(const char *text, const char *expected)
{
    check_file(text, strlen(text), expected);
}

TEST(every_form_keeps_all_64_bits)
{
    const char *expected = "1.5 CPU3 cycles 18446744073709551615 0.25\n";
    check("     1.500000000 CPU3  18,446,744,073,709,551,615      cycles     (25.00%)\n", expected);
    check("1.500000000,CPU3,18446744073709551615,,cycles,100,25.00,,\n", expected);
    check("{\"interval\" : 1.500000000, \"cpu\" : \"3\", \"counter-value\" : "
          "\"18446744073709551615.000000\", "
          "\"event\" : \"cycles\", \"pcnt-running\" : 25,00}\n",
          expected);
    check("time,scope,kind,name,value,coverage\n1.5,CPU3,event,cycles,18446744073709551615,0.25\n",
          expected);
    check("{\"schema\": 1, \"rows\": [\n{\"time\": 1.5, \"scope\": \"CPU3\", \"kind\": \"event\", "
          "\"name\": \"cycles\",\n"
          "\"value\": 18446744073709551615, \"coverage\": 0.25, \"note\": null}]}",
          expected);
}

TEST(output_in_front_of_one_row_changes_no_other)
{
    check("step7 CPU0,1,,cycles,9,100.00\nCPU1,2,,cycles,9,100.00\ndoneCPU2,3,,cycles,9,100.00\n"
          "CPU3,4,,cycles,9,100.00\n",
          "0 CPU0 cycles 1 1\n0 CPU1 cycles 2 1\n0 CPU2 cycles 3 1\n0 CPU3 cycles 4 1\n");
}

TEST(a_coverage_on_the_next_line_is_found_behind_a_prefix)
{
    check("> 1,000   cycles   # 1.0 one\n>      # 2.0 two   (40.00%)\n", "0 all cycles 1000 0.4\n");
}

TEST(byte_order_marks_and_utf16)
{
    const char *expected = "0 all cs 5 1\n";
    check("\xef\xbb\xbf"
          "5,,cs\r\n",
          expected);
    check_file("\xff\xfe"
               "5\0,\0,\0c\0s\0\n\0",
               14, expected);
    check_file("\xfe\xff\0"
               "5\0,\0,\0c\0s\0\n",
               14, expected);
}

RUN_TESTS(cmocka_unit_test(counts_in_every_locale), cmocka_unit_test(a_prefix_matches_by_its_shape),
          cmocka_unit_test(perfs_json_is_repaired_in_pieces),
          cmocka_unit_test(every_form_keeps_all_64_bits),
          cmocka_unit_test(output_in_front_of_one_row_changes_no_other),
          cmocka_unit_test(a_coverage_on_the_next_line_is_found_behind_a_prefix),
          cmocka_unit_test(byte_order_marks_and_utf16))
