/* The matching of events to counters, against a search of every seating. */
#include "metric/plan_fit.h"
#include "metric/plan_rules.h"
#include "support/test.h"

// NOLINTNEXTLINE(misc-no-recursion)
static bool some_seating_works(const struct hl_demand *demands, size_t count, uint64_t taken)
{
    if (count == 0)
        return true;
    for (uint64_t left = demands->counters & ~taken; left; left &= left - 1) {
        if (some_seating_works(demands + 1, count - 1, taken | (left & -left)))
            return true;
    }
    return false;
}

TEST(events_fit_exactly_when_some_seating_works)
{
    const struct hl_capacity capacity = {HL_RULES_PLAIN, .general = 5, .fixed = 2};
    uint64_t seed = 4;
    unsigned fitting = 0;
    enum { ROUNDS = 5000 };
    for (int round = 0; round < ROUNDS; round++) {
        struct hl_demand demands[8] = {0};
        size_t count = 1 + test_random(&seed) % HL_COUNT(demands);
        for (size_t i = 0; i < count; i++) {
            while (!demands[i].counters) {
                demands[i].counters = test_random(&seed) & UINT64_C(0x30000001f);
                demands[i].counters &= test_random(&seed);
            }
        }
        int assigned[HL_COUNT(demands)];
        bool fits = hl_demands_fit(&capacity, demands, count, assigned) == HL_FITS;
        assert_int_equal(fits, some_seating_works(demands, count, 0));
        fitting += fits;

        uint64_t taken = 0;
        for (size_t i = 0; fits && i < count; i++) {
            uint64_t counter = UINT64_C(1) << assigned[i];
            assert_true(counter & demands[i].counters & ~taken);
            taken |= counter;
        }
    }
    assert_in_range(fitting, ROUNDS / 4, ROUNDS * 3 / 4);
}

TEST(events_that_want_one_value_share_a_register)
{
    const struct hl_capacity capacity = {HL_RULES_INTEL, .general = 8};
    struct hl_demand demands[4];
    for (size_t i = 0; i < HL_COUNT(demands); i++)
        demands[i] = (struct hl_demand){0xff, false, HL_REGISTER_OFFCORE, i % 2};
    assert_int_equal(hl_demands_fit(&capacity, demands, 4, NULL), HL_FITS);
    demands[3].register_value = 2;
    assert_int_equal(hl_demands_fit(&capacity, demands, 4, NULL), HL_FIT_LACKS_REGISTER);
}

RUN_TESTS(cmocka_unit_test(events_fit_exactly_when_some_seating_works),
          cmocka_unit_test(events_that_want_one_value_share_a_register))
