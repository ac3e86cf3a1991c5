/* Faults of a known duration, sampled as the kernel would. */
#include <stdlib.h>

#include "record/timer/fault_time.h"
#include "support/test.h"

enum { TICK = 1000000, SMALL = 4096, HUGE = 2 << 20, MEETING = 272 };

struct run {
    struct hl_fault_time faults;
    bool samples_callers;
    uint32_t thread;
    uint64_t now, starts, ends, ticks, ticks_with_callers;
};

static void fault(struct run *run, uint64_t page_size, uint64_t duration)
{
    struct hl_sample sample = {
        .pid = 7, .tid = 7 + run->thread, .ip = 0x1000, .addr = ++run->starts * SMALL};
    sample.time = run->now += 500;
    if (run->starts % HL_FAULT_START_PERIOD == 0)
        hl_fault_started(&run->faults, &sample);
    sample.time = run->now += duration;
    sample.data_page_size = page_size;
    if (++run->ends % HL_FAULT_END_PERIOD == 0)
        run->ticks += hl_fault_ended(&run->faults, &sample, TICK);
    if (run->samples_callers && run->ends % HL_FAULT_CALLERS_PERIOD == 0)
        run->ticks_with_callers += hl_fault_ended_with_callers(&run->faults, &sample, TICK);
}

static struct run *new_run(void)
{
    struct run *run = calloc(1, sizeof(*run));
    assert_non_null(run);
    return run;
}

TEST(time_adds_up_whatever_the_drift)
{
    for (uint64_t drift = 0; drift < HL_FAULT_END_PERIOD; drift++) {
        struct run *run = new_run();
        run->starts = drift;
        for (int i = 0; i < 50000; i++)
            fault(run, SMALL, 2000);
        assert_in_range(run->ticks, 99, 100);
        free(run);
    }
}

TEST(nothing_is_charged_before_a_fault_was_timed)
{
    struct run *run = new_run();
    for (int i = 1; i < MEETING; i++)
        fault(run, HUGE, TICK);
    assert_int_equal(run->ticks, 0);
    free(run);
}

TEST(time_off_the_cpu_is_not_multiplied)
{
    struct run *run = new_run();
    for (int i = 1; i <= 50000; i++)
        fault(run, SMALL, i % (10 * MEETING) == 0 ? 50 * TICK : 2000);
    assert_in_range(run->ticks, 99, 100);
    free(run);
}

TEST(with_callers_each_fault_is_charged_once)
{
    struct run *run = new_run();
    run->samples_callers = true;
    for (int i = 0; i < 100000; i++)
        fault(run, SMALL, 2000);
    assert_int_equal(run->ticks, 0);
    assert_in_range(run->ticks_with_callers, 198, 200);
    for (int i = 0; i < 10000; i++)
        fault(run, HUGE, 100000);
    assert_in_range(run->ticks, 970, 1000);
    assert_in_range(run->ticks_with_callers, 198, 200);
    free(run);
}

/* Each thread has counters of its own. */
TEST(with_callers_short_lived_threads_keep_their_time)
{
    for (uint64_t faults = 400; faults <= 1000; faults += 600) {
        struct run *run = new_run();
        run->samples_callers = true;
        for (; run->thread < 500; run->thread++, run->starts = run->ends = 0) {
            for (uint64_t i = 0; i < faults; i++)
                fault(run, SMALL, 2000);
        }
        assert_in_range(run->ticks + run->ticks_with_callers, faults * 9 / 10, faults);
        free(run);
    }
}

TEST(huge_pages_have_their_own_duration)
{
    struct run *run = new_run();
    for (int i = 0; i < 90000; i++)
        fault(run, i % 300 < 100 ? HUGE : SMALL, i % 300 < 100 ? 100000 : 1000);
    assert_in_range(run->ticks, 2700, 3060);
    free(run);
}

RUN_TESTS(cmocka_unit_test(time_adds_up_whatever_the_drift),
          cmocka_unit_test(nothing_is_charged_before_a_fault_was_timed),
          cmocka_unit_test(time_off_the_cpu_is_not_multiplied),
          cmocka_unit_test(with_callers_each_fault_is_charged_once),
          cmocka_unit_test(with_callers_short_lived_threads_keep_their_time),
          cmocka_unit_test(huge_pages_have_their_own_duration))
