#include <sched.h>

#include "base/pipeline.h"
#include "support/test.h"

enum { JOBS = 500, NEVER = JOBS };

struct tally {
    size_t results[16];
    size_t consumed;
    size_t failing_job, stopping_job;
};

static bool produce(void *context, size_t job, size_t slot, unsigned worker, struct hl_error *error)
{
    struct tally *tally = context;
    if ((job + worker) % 7 == 0)
        sched_yield();
    tally->results[slot] = job * job;
    return job != tally->failing_job || hl_fail(error, HL_ERROR_INPUT, "job %zu", job);
}

static bool consume(void *context, size_t job, size_t slot, bool *stop, struct hl_error *error)
{
    struct tally *tally = context;
    *stop = job == tally->stopping_job;
    return (job == tally->consumed++ && tally->results[slot] == job * job) ||
           hl_fail(error, HL_ERROR_INPUT, "job %zu is out of order or overwritten", job);
}

static bool run(struct tally *tally, unsigned workers, struct hl_error *error)
{
    struct hl_pipeline pipeline = {JOBS, workers, tally, produce, consume};
    return hl_pipeline_run(&pipeline, error);
}

TEST(results_arrive_in_order_for_any_number_of_workers)
{
    for (unsigned workers = 1; workers <= 8; workers *= 2) {
        struct tally tally = {.failing_job = NEVER, .stopping_job = NEVER};
        struct hl_error error;
        assert_succeeds(run(&tally, workers, &error), error);
        assert_int_equal(tally.consumed, JOBS);
    }
}

TEST(nothing_is_consumed_after_a_stop)
{
    struct tally tally = {.failing_job = NEVER, .stopping_job = 100};
    struct hl_error error;
    assert_succeeds(run(&tally, 4, &error), error);
    assert_int_equal(tally.consumed, 101);
}

TEST(a_failure_ends_the_run)
{
    struct tally tally = {.failing_job = 100, .stopping_job = NEVER};
    struct hl_error error;
    assert_false(run(&tally, 4, &error));
    assert_string_equal(error.message, "job 100");
    assert_true(tally.consumed <= 100);
}

RUN_TESTS(cmocka_unit_test(results_arrive_in_order_for_any_number_of_workers),
          cmocka_unit_test(nothing_is_consumed_after_a_stop),
          cmocka_unit_test(a_failure_ends_the_run))
