#include <math.h>

#include "print/escape.h"
#include "print/table.h"
#include "print/width.h"
#include "support/test.h"

static struct hl_table *make_table(void)
{
    static const struct hl_column columns[] = {
        {"event", NULL, HL_COLUMN_GROUP},
        {"percent", "Cost", HL_COLUMN_PERCENT},
        {"samples", "Samples"},
        {"name", "Name", HL_COLUMN_ELASTIC},
        {"at", NULL, HL_COLUMN_DATA_ONLY},
        {"note", NULL, HL_COLUMN_OPTIONAL},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    hl_table_add(table, hl_text("loads"), hl_real(99.999), hl_unsigned(1234567),
                 hl_text("a_name_of_twenty_eight_chars"), hl_hex(0xbeef));
    hl_table_add(table, hl_text("loads"), hl_real(0.001), hl_unsigned(1), hl_text("hidden"));
    hl_table_add(table, hl_text("stores"), hl_real(NAN), hl_unsigned(0), hl_text("b"));
    hl_table_add_fact(table, (struct hl_column){"lost", "Lost"}, hl_signed(-1000));
    hl_warn(&table->warnings, "take care");
    return table;
}

static void check(enum hl_format format, size_t width, const char *expected)
{
    struct hl_table *table = make_table();
    struct hl_output output = {.descriptor = -1, .width = width};
    hl_render_table(&output, table, format, 1);
    assert_string_equal(hl_buffer_string(&output.text), expected);
    hl_buffer_free(&output.text);
    hl_table_free(table);
}

TEST(text_is_grouped_aligned_and_fits_the_terminal)
{
    check(HL_FORMAT_TEXT, 44,
          "Lost  -1,000\n"
          "\n"
          "loads\n"
          "   Cost    Samples  Name\n"
          "100.00%  1,234,567  a_name_of_twenty_eigh...\n"
          "... and 1 more (--top N shows N rows)\n"
          "\n"
          "stores\n"
          "   Cost    Samples  Name\n"
          "      -          0  b\n");
}

TEST(json_and_csv_keep_every_column_and_digit)
{
    check(HL_FORMAT_CSV, 0,
          "event,percent,samples,name,at,note\n"
          "loads,99.999,1234567,a_name_of_twenty_eight_chars,0xbeef,\n"
          "stores,,0,b,,\n");
    check(HL_FORMAT_JSON, 0,
          "{\"schema\": 1,\n \"rows\": [\n"
          "  {\"event\": \"loads\", \"percent\": 99.999, \"samples\": 1234567, "
          "\"name\": \"a_name_of_twenty_eight_chars\", \"at\": \"0xbeef\", \"note\": null},\n"
          "  {\"event\": \"stores\", \"percent\": null, \"samples\": 0, \"name\": \"b\", "
          "\"at\": null, \"note\": null}\n"
          " ],\n \"lost\": -1000,\n \"warnings\": [\n  \"take care\"]}\n");
}

/* By Unicode's East Asian Width: ideographs and emoji are wide, and combining marks take none. */
TEST(width_counts_columns)
{
    const char *text = "a計数e\xcc\x81🔧";
    assert_int_equal(hl_text_width(text, strlen(text)), 8);
    assert_int_equal(hl_text_fitting(text, strlen(text), 4), strlen("a計"));
    assert_int_equal(hl_text_fitting(text, strlen(text), 7), strlen("a計数e\xcc\x81"));
}

static void check_escape(void (*escape)(struct hl_buffer *, const char *), const char *expected)
{
    struct hl_buffer out = {0};
    escape(&out, "=a,\"b\"\n\033[0m</\\\xff\xc3\xa9\xc2\x9b");
    assert_string_equal(hl_buffer_string(&out), expected);
    hl_buffer_free(&out);
}

TEST(names_stay_text)
{
    check_escape(hl_escape_terminal, "=a,\"b\"\\x0a\\x1b[0m</\\\\xff\xc3\xa9\\xc2\\x9b");
    check_escape(hl_escape_csv, "\"'=a,\"\"b\"\"\\x0a\\x1b[0m</\\\\xff\xc3\xa9\\xc2\\x9b\"");
    check_escape(hl_escape_json,
                 "\"=a,\\\"b\\\"\\u000a\\u001b[0m\\u003c/\\\\\\\\xff\xc3\xa9\\u009b\"");
}

RUN_TESTS(cmocka_unit_test(width_counts_columns),
          cmocka_unit_test(text_is_grouped_aligned_and_fits_the_terminal),
          cmocka_unit_test(json_and_csv_keep_every_column_and_digit),
          cmocka_unit_test(names_stay_text))
