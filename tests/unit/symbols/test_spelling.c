#include "support/test.h"

#include "symbols/spelling.h"

static void check(void (*spell)(struct hl_buffer *, const char *), const char *name,
                  const char *expected)
{
    struct hl_buffer out = {0};
    hl_buffer_add_text(&out, "<");
    spell(&out, name);
    assert_string_equal(hl_buffer_string(&out) + 1, expected ? expected : name);
    hl_buffer_free(&out);
}

/* The defaults are those of the C++ standard's synopses. */
TEST(cxx_default_arguments_are_left_out)
{
    static const char *const cases[][2] = {
        {"std::map<long int, long int, std::less<long int>, "
         "std::allocator<std::pair<long int const, long int> > >",
         "std::map<long int, long int>"},
        {"std::__1::vector<Node *, std::__1::allocator<Node *> >", "std::vector<Node *>"},
        {"std::set<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> "
         ">, "
         "std::less<std::__cxx11::basic_string<char, std::char_traits<char>, "
         "std::allocator<char> > >, std::allocator<int> >::find",
         "std::set<std::string>::find"},
        {"std::priority_queue<int, std::vector<int, std::allocator<int> >, std::greater<int> >",
         "std::priority_queue<int, std::vector<int>, std::greater<int>>"},
        {"std::unordered_map<int, int, mine, std::equal_to<int>, std::allocator<int> >",
         "std::unordered_map<int, int, mine>"},
        {"std::vector<void (*)(int, int), std::allocator<void (*)(int, int)> >",
         "std::vector<void (*)(int, int)>"},
        {"operator<(std::unique_ptr<a, std::default_delete<a> > const&, int)",
         "operator<(std::unique_ptr<a> const&, int)"},
        {"shop::name[abi:cxx11]() const", "shop::name() const"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        check(hl_spell_cxx, cases[i][0], cases[i][1]);
}

TEST(cxx_arguments_that_were_chosen_stay)
{
    static const char *const names[] = {
        "std::map<int, std::less<int>>",
        "std::set<int, std::less<void>>",
        "std::pair<int, std::allocator<int>>",
        "std::vector<int, pool<int>>",
        "my::vector<int, std::allocator<int>>",
        "std::tuple<a, b, c, d, e, f, g, h, i, j>",
        "fixed<(1 > 2), 3>::operator->",
        "list<>::operator>>",
        "std::vector<int, ",
        ">>,)<",
        "",
    };
    for (size_t i = 0; i < HL_COUNT(names); i++)
        check(hl_spell_cxx, names[i], NULL);
}

TEST(rust_types_lose_their_paths)
{
    static const char *const cases[][2] = {
        {"std::collections::hash::map::HashMap<u64, alloc::rc::Rc<core::cell::RefCell<"
         "bank::Account>, alloc::alloc::Global>, std::hash::random::RandomState, "
         "alloc::alloc::Global>",
         "HashMap<u64, Rc<RefCell<Account>>>"},
        {"alloc::vec::Vec<(u8, lang::syntax::ast::Node), alloc::alloc::Global>",
         "Vec<(u8, ast::Node)>"},
        {"alloc::boxed::Box<fn(u8) -> [alloc::string::String; 4], alloc::alloc::Global>",
         "Box<fn(u8) -> [String; 4]>"},
        {"&mut [bank::Account]", "&mut [Account]"},
        {"core::option::Option<alloc::alloc::Global>", "Option<Global>"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        check(hl_spell_rust_type, cases[i][0], cases[i][1]);
}

RUN_TESTS(cmocka_unit_test(cxx_default_arguments_are_left_out),
          cmocka_unit_test(cxx_arguments_that_were_chosen_stay),
          cmocka_unit_test(rust_types_lose_their_paths))
