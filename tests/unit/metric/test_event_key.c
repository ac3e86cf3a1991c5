#include "metric/event_key.h"
#include "support/test.h"

TEST(spellings_of_one_event_have_one_key)
{
    static const struct {
        const char *name, *pmu, *event;
        unsigned modifiers;
    } cases[] = {
        {"cpu/EV.A,edge,cmask=0x10/u", "", "ev.a,cmask=16,edge=1", HL_KEY_USER},
        {"ev.a/cmask=16, edge=1,period=5/upp", "", "ev.a,cmask=16,edge=1", HL_KEY_USER},
        {"cpu/ev.a:k/", "", "ev.a", HL_KEY_KERNEL},
        {"spr::EV:A:u:k", "", "ev.a", HL_KEY_USER | HL_KEY_KERNEL},
        {"EV.A [uncore_imc_0]", "imc_0", "ev.a", 0},
        {"imc/ev.a/ [uncore_imc_0]", "imc", "ev.a", 0},
        {"cpu_atom/event=1,name='a,b'/", "cpu_atom", "a,b", 0},
        {"R01D1:U", "", "r1d1", HL_KEY_USER},
        {"reads/s", "", "reads/s", 0},
    };
    struct hl_arena arena = {0};
    for (size_t at = 0; at < HL_COUNT(cases); at++) {
        struct hl_event_key key;
        assert_true(hl_event_key_parse(cases[at].name, NULL, &arena, &key));
        assert_string_equal(key.event, cases[at].event);
        assert_string_equal(key.pmu, cases[at].pmu);
        assert_int_equal(key.modifiers, cases[at].modifiers);
    }
    hl_arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(spellings_of_one_event_have_one_key))
