#include "support/test.h"

#include "symbols/demangle.h"

TEST(names_read_as_in_the_source)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"_ZN4shop4book4loadEPKci", "shop::book::load"},
        {"_ZNK4shop4bookIlE4sizeEv", "shop::book<long>::size"},
        {"_ZN12_GLOBAL__N_15tableE", "(anonymous namespace)::table"},
        {"_Znwm@plt", "operator new@plt"},
        {"_ZSt4cout@GLIBCXX_3.4", "std::cout@GLIBCXX_3.4"},
        {"_ZN4shop4book4load17h0123456789abcdefE", "shop::book::load"},
        {"_RNvNtCs1234_4shop4book4load", "shop::book::load"},
        {"_Z", "_Z"},
        {"_ZN4shop99cut", "_ZN4shop99cut"},
        {"_Restart", "_Restart"},
    };
    struct hl_arena arena = {0};
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_string_equal(hl_demangle(cases[i][0], &arena), cases[i][1]);
    hl_arena_free(&arena);
}

TEST(signatures_tell_overloads_apart)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"_ZN4shop4book4loadEPKci", "shop::book::load(char const*, int)"},
        {"_ZN4shop4book4loadEv.isra.0.cold", "shop::book::load()"},
        {"_ZNK4shop4bookIlE4sizeEv", "shop::book<long>::size() const"},
        {"_Z3sumIiET_RSt6vectorIS0_SaIS0_EE", "sum<int>(std::vector<int>&)"},
        {"_Znwm@plt", "operator new(unsigned long)@plt"},
        {"_ZN4shop4book4load17h0123456789abcdefE", "shop::book::load"},
    };
    struct hl_arena arena = {0};
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_string_equal(hl_demangle_signature(cases[i][0], &arena), cases[i][1]);
    hl_arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(names_read_as_in_the_source),
          cmocka_unit_test(signatures_tell_overloads_apart))
