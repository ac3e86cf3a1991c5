#include "analysis/annotate/names.h"
#include "support/test.h"

TEST(a_clone_matches_its_origin)
{
    static const char *const clones[] = {"find",      "find.isra.0",      "find.constprop.0.isra.0",
                                         "find.cold", "find.part.0.cold", "find.llvm.123"};
    for (size_t at = 0; at < HL_COUNT(clones); at++)
        assert_int_equal(hl_match_function_name(clones[at], "find"), HL_NAME_MATCHES);
    assert_int_equal(hl_match_function_name("find.isra.0", "find.isra.1"), HL_NAME_DIFFERS);
    assert_int_equal(hl_match_function_name("main.coldStart", "main"), HL_NAME_DIFFERS);
    assert_int_equal(hl_match_function_name("refind", "find"), HL_NAME_DIFFERS);
}

TEST(scopes_and_template_arguments_may_be_left_out)
{
    const char *name = "db::Table<int, std::less<int>>::find<char>";
    assert_int_equal(hl_match_function_name(name, "find"), HL_NAME_MATCHES_LOOSELY);
    assert_int_equal(hl_match_function_name(name, "db::Table::find"), HL_NAME_MATCHES_LOOSELY);
    assert_int_equal(hl_match_function_name(name, "find<char>"), HL_NAME_MATCHES_LOOSELY);
    assert_int_equal(hl_match_function_name(name, "find<int>"), HL_NAME_DIFFERS);
    assert_int_equal(hl_match_function_name(name, "less"), HL_NAME_DIFFERS);
    assert_int_equal(hl_match_function_name("main.lookup", "lookup"), HL_NAME_MATCHES_LOOSELY);
}

RUN_TESTS(cmocka_unit_test(a_clone_matches_its_origin),
          cmocka_unit_test(scopes_and_template_arguments_may_be_left_out))
