/* Reading a counter from user space, with a page and registers of the test's own. */
#include <linux/perf_event.h>

#include "count/own_thread.h"
#include "support/test.h"

static struct perf_event_mmap_page page;
static unsigned reads;

/* The first read is interrupted: the kernel moves the event to another counter. */
static uint64_t read_counter(void *context, uint32_t number)
{
    (void)context;
    if (reads++ > 0)
        return number == 2 ? (UINT64_C(1) << 48) - 10 : 0;
    page.lock += 2;
    page.index = 3;
    page.offset = 1000;
    return 123456;
}

static uint64_t read_cycles(void *context)
{
    (void)context;
    return 4001;
}

TEST(a_read_is_retried_sign_extended_and_brought_up_to_date)
{
    static const struct hl_system system = {.read_counter = read_counter,
                                            .read_cycles = read_cycles};
    struct hl_error error;
    struct hl_machine *machine =
        hl_machine_open(&(struct hl_machine_options){.system = &system}, &error);
    page = (struct perf_event_mmap_page){.index = 1,
                                         .pmc_width = 48,
                                         .time_enabled = 700,
                                         .time_running = 300,
                                         .time_mult = 2,
                                         .time_shift = 2,
                                         .time_offset = (uint64_t)-1950};
    page.cap_user_rdpmc = page.cap_user_time = 1;
    struct hl_raw_count count;
    assert_true(hl_read_own_counter(machine, &page, &count));
    assert_int_equal(count.count, 990);
    assert_int_equal(count.enabled, 750);
    assert_int_equal(count.running, 350);

    page.index = 0;
    assert_false(hl_read_own_counter(machine, &page, &count));
    page.index = 1;
    page.cap_user_rdpmc = 0;
    assert_false(hl_read_own_counter(machine, &page, &count));
    hl_machine_close(machine);
}

RUN_TESTS(cmocka_unit_test(a_read_is_retried_sign_extended_and_brought_up_to_date))
