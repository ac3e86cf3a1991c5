#include "catalog/regex.h"

#include <string.h>

#include "support/test.h"

TEST(the_forms_of_vendor_tables_match_whole_texts)
{
    assert_true(hl_regex_matches("Maker-6-(3C|4[56])(-1)?", "maker-6-46"));
    assert_true(hl_regex_matches("0x12[[:xdigit:]]{4}", "0x12abcd"));
    assert_false(hl_regex_matches("0x12[[:xdigit:]]{4}", "0x12abcde"));
    assert_true(hl_regex_matches("^A.*3\\.6.[[:xdigit:]]+$", "A,x,3.6,2f"));
    assert_false(hl_regex_matches("^a|b", "xa"));
    assert_true(hl_regex_matches("[^]+*]+\\++", "ab++"));
}

TEST(what_could_cost_exponential_time_is_refused)
{
    static const char *const patterns[] = {
        "a++",    "a*?",     "((a+)+)+", "(a|b)*", "(ab){4}", "a{4}+",     "a{33}", "a{2}b{2}",
        "(a)\\1", "\\b\\ba", "(^a)",     "a$b",    "[a",      "[[:alpha]", "a\\",
    };
    for (size_t at = 0; at < HL_COUNT(patterns); at++) {
        if (hl_regex_is_usable(patterns[at]))
            fail_msg("%s was accepted", patterns[at]);
    }
}

TEST(the_limits_are_those_of_the_manual)
{
    char pattern[258] = "";
    memset(pattern, 'a', 256);
    assert_true(hl_regex_is_usable(pattern));
    pattern[256] = 'a';
    assert_false(hl_regex_is_usable(pattern));
    assert_true(hl_regex_is_usable("a{32}"));
}

RUN_TESTS(cmocka_unit_test(the_forms_of_vendor_tables_match_whole_texts),
          cmocka_unit_test(what_could_cost_exponential_time_is_refused),
          cmocka_unit_test(the_limits_are_those_of_the_manual))
