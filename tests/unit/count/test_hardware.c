/* Counting on hardware that is not here: whole jobs, run against a fake kernel. */
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>

#include "support/count_trial.h"
#include "support/test.h"

/* The event select says how the event fared. */
static void multiplex(struct fake_machine *fake, struct fake_event *event)
{
    (void)fake;
    static const struct hl_raw_count fates[] = {
        [1] = {1000, 300, 100}, [2] = {0, 300, 0}, [3] = {1000000000000, 60000000000, 30000000000}};
    struct hl_raw_count fate = fates[event->attr.config];
    event->count = fate.count;
    event->time_enabled = fate.enabled;
    event->time_running = fate.running;
}

TEST(multiplexed_counts_are_extrapolated_and_say_so)
{
    struct trial trial = server("{r1},{r2},{r3}");
    trial.formula = "r1 / 100";
    trial.fake->before_read = multiplex;
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "r1", 0, "value", 3000);
    assert_number(trial, "r1", 0, "coverage", 1.0 / 3);
    assert_true(isnan(number(&trial, "r2", 0, "value")));
    assert_contains(cell(&trial, "r2", 0, "note").text, "not counted");
    assert_number(trial, "r3", 0, "value", 2e12);

    assert_number(trial, "m", 0, "value", 30);
    assert_number(trial, "m", 0, "coverage", 1.0 / 3);
    assert_contains(cell(&trial, "m", 0, "note").text, "--passes");
    finish(&trial);
}

TEST(a_metric_names_the_event_that_the_cpu_lacks)
{
    struct trial trial = server(NULL);
    trial.formula = "NO_SUCH.EVENT / cycles";
    on_thread(&trial, 7);
    run(&trial);
    assert_true(isnan(number(&trial, "m", 0, "value")));
    assert_contains(cell(&trial, "m", 0, "note").text, "NO_SUCH.EVENT");
    assert_number(trial, "cycles", 0, "value", 1000);
    finish(&trial);
}

TEST(time_does_not_add_up_over_cpus)
{
    struct trial trial = server("cycles,instructions,duration_time");
    trial.formula = "cycles / duration_time";
    trial.job.time_limit = 5 * SECOND;
    on_cpus(&trial, "0-15", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_number(trial, "duration_time", 0, "value", 5e9);
    assert_number(trial, "cycles", 0, "value", 16 * 5000);
    assert_number(trial, "m", 0, "value", 16 * 1000);
    assert_int_equal(trial.fake->reads, 16); /* one for each group */
    finish(&trial);
}

TEST(intervals_hold_what_is_new)
{
    struct trial trial = server("cycles");
    trial.job = (struct hl_count_job){.runs = 1, .interval = 2 * SECOND, .time_limit = 5 * SECOND};
    on_cpus(&trial, "3", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_int_equal(trial.rows->row_count, 3);
    assert_number(trial, "cycles", 1, "value", 2000);
    assert_number(trial, "cycles", 1, "time", 4);
    assert_number(trial, "cycles", 2, "value", 1000);
    finish(&trial);
}

TEST(offline_cpus_and_nodes_without_cpus_get_no_rows)
{
    struct trial trial = server("cycles");
    fake_file(trial.fake, "0-11,13-15", "sys/devices/system/cpu/online");
    fake_file(trial.fake, "", "sys/devices/system/node/node2/cpulist");
    on_cpus(&trial, "0-11,13-15", HL_BREAKDOWN_NODE);
    run(&trial);
    assert_int_equal(trial.rows->row_count, 2);
    assert_string_equal(cell(&trial, "cycles", 1, "scope").text, "N1");
    assert_number(trial, "cycles", 0, "value", 8000);
    assert_number(trial, "cycles", 1, "value", 7000);
    finish(&trial);
}

TEST(threads_of_a_core_are_added)
{
    struct trial trial = server("cycles");
    on_cpus(&trial, "0-15", HL_BREAKDOWN_CORE);
    run(&trial);
    assert_int_equal(trial.rows->row_count, 8);
    assert_string_equal(cell(&trial, "cycles", 5, "scope").text, "S1-D0-C1");
    assert_number(trial, "cycles", 5, "value", 2000);
    finish(&trial);
}

TEST(an_uncore_unit_that_serves_two_nodes_is_counted_once)
{
    const char *reads = "uncore_imc/cas_count_read/";
    struct trial trial = server(reads);
    const char *const clusters[] = {"0-1,8-9", "2-3,10-11", "4-5,12-13", "6-7,14-15"};
    for (int node = 0; node < 4; node++)
        fake_file(trial.fake, clusters[node], "sys/devices/system/node/node%d/cpulist", node);
    on_cpus(&trial, "0-15", HL_BREAKDOWN_NODE);
    run(&trial);
    assert_int_equal(trial.fake->events.count, 2 * 3);
    assert_int_equal(trial.rows->row_count, 2);
    assert_string_equal(cell(&trial, reads, 1, "scope").text, "N2");
    assert_number(trial, reads, 1, "value", 3 * 1000 * 0.5);
    assert_number(trial, reads, 1, "sources", 3);
    assert_string_equal(cell(&trial, reads, 1, "unit").text, "MiB");
    assert_contains(only_warning(&trial), "several NUMA nodes");
    finish(&trial);
}

TEST(chosen_cpus_bring_only_the_uncore_of_their_socket)
{
    struct trial trial = server("{uncore_imc/event=1/,uncore_imc/event=2/}");
    on_cpus(&trial, "6-7", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_number(trial, "uncore_imc/event=2/", 0, "value", 3 * 1000);
    assert_int_equal(trial.fake->events.count, 3 * 2);
    for (size_t i = 0; i < trial.fake->events.count; i++) {
        const struct fake_event *event = &trial.fake->events.items[i];
        assert_int_equal(event->attachment.cpu, 4);
        assert_int_equal(event->attr.type, FIRST_IMC_TYPE + i / 2);
        assert_int_equal(event->leader, trial.fake->events.items[i / 2 * 2].descriptor);
    }
    finish(&trial);
}

TEST(uncore_events_beside_a_task_count_the_machine)
{
    struct trial trial = server("cycles,uncore_imc/event=1/");
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "cycles", 0, "value", 1000);
    assert_number(trial, "uncore_imc/event=1/", 0, "value", 2 * 3 * 1000);
    assert_contains(cell(&trial, "uncore_imc/event=1/", 0, "note").text, "whole machine");
    finish(&trial);
}

static bool is_on_small_cores(const struct fake_event *event)
{
    return event->attr.config >> HL_PMU_TYPE_SHIFT == ATOM_TYPE;
}

static void run_mostly_on_small_cores(struct fake_machine *fake, struct fake_event *event)
{
    (void)fake;
    event->count = is_on_small_cores(event) ? 600 : 400;
    event->time_running = is_on_small_cores(event) ? 900 : 100;
    event->time_enabled = 1000;
}

TEST(a_task_is_followed_on_every_kind_of_core)
{
    struct trial trial = hybrid("instructions");
    trial.fake->before_read = run_mostly_on_small_cores;
    on_thread(&trial, 7);
    run(&trial);
    assert_int_equal(trial.fake->events.count, 2);
    assert_number(trial, "instructions", 2, "value", 600 + 400);
    assert_number(trial, "instructions", 2, "coverage", 1);
    finish(&trial);
}

static int refuse_wrong_core(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return is_on_small_cores(event) == (event->attachment.cpu >= 6) ? 0 : ENOENT;
}

TEST(each_cpu_counts_on_its_own_kind_of_core)
{
    struct trial trial = hybrid("instructions");
    trial.fake->judge = refuse_wrong_core;
    on_cpus(&trial, "0-15", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_int_equal(trial.fake->events.count, 16);
    assert_number(trial, "instructions", 2, "value", 16 * 1000);
    finish(&trial);
}

static int refuse_topdown_without_slots(struct fake_machine *fake, const struct fake_event *event)
{
    const struct fake_event *leader = fake_event_of(fake, event->leader);
    return event->attr.config != 0x8000 || (leader && leader->attr.config == 0x400) ? 0 : EINVAL;
}

TEST(slots_lead_the_topdown_events)
{
    struct trial trial = server("{instructions,topdown-retiring}");
    trial.fake->judge = refuse_topdown_without_slots;
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "topdown-retiring", 0, "value", 1000);
    assert_number(trial, "slots", 0, "group", number(&trial, "instructions", 0, "group"));
    finish(&trial);
}

TEST(two_names_for_one_event_take_one_counter)
{
    struct trial trial = server("cycles,cpu-cycles");
    on_thread(&trial, 7);
    run(&trial);
    assert_int_equal(trial.fake->events.count, 1);
    assert_number(trial, "cpu-cycles", 0, "value", 1000);
    finish(&trial);
}

/* As a guest that was given two counters, and lacks event 0xc3. */
static int have_two_counters(struct fake_machine *fake, const struct fake_event *event)
{
    return fake_group_size(fake, event->leader) < 2 && event->attr.config != 0xc3 ? 0 : EINVAL;
}

TEST(a_group_that_the_kernel_refuses_is_split)
{
    struct trial trial = server("rc1,rc2,rc3,rc4,rc5,rc6");
    trial.fake->judge = have_two_counters;
    on_cpus(&trial, "0-1", HL_BREAKDOWN_NONE);
    run(&trial);
    const char *const names[] = {"rc1", "rc2", "rc4", "rc5", "rc6"};
    for (size_t i = 0; i < HL_COUNT(names); i++) {
        size_t group = 1 + i / 2;
        assert_number(trial, names[i], 0, "value", 2 * 1000);
        assert_number(trial, names[i], 0, "group", (double)group);
    }
    assert_contains(cell(&trial, "rc3", 0, "note").text, "rejects");
    assert_contains(only_warning(&trial), "split");
    finish(&trial);
}

static int be_paranoid(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.exclude_kernel && event->attachment.pid != -1 ? 0 : EACCES;
}

TEST(a_user_counts_user_space_and_is_told)
{
    struct trial trial = server("cycles,task-clock,context-switches,cpu/event=0xc4/");
    trial.fake->judge = be_paranoid;
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "cycles:u", 0, "value", 1000);
    assert_number(trial, "cpu/event=0xc4/u", 0, "value", 1000);
    assert_false(isnan(number(&trial, "task-clock", 0, "value")));
    assert_true(isnan(number(&trial, "context-switches", 0, "value")));
    assert_contains(only_warning(&trial), "perf_event_paranoid=1");
    finish(&trial);
}

TEST(counting_nothing_for_lack_of_privilege_is_a_failure)
{
    struct trial trial = server("cycles");
    trial.fake->judge = be_paranoid;
    on_cpus(&trial, "0", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_false(trial.succeeded);
    assert_contains(trial.error.message, "perf_event_paranoid=0");
    finish(&trial);
}

static int lose_thread_8(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attachment.pid == 8 ? ESRCH : 0;
}

TEST(a_thread_that_ends_meanwhile_is_passed_over)
{
    struct trial trial = server("cycles");
    trial.fake->judge = lose_thread_8;
    for (pid_t thread = 7; thread <= 9; thread++)
        on_thread(&trial, thread);
    run(&trial);
    assert_number(trial, "cycles", 0, "value", 2 * 1000);
    finish(&trial);
}

static int lack_pmu(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.type == PERF_TYPE_SOFTWARE ? 0 : ENOENT;
}

TEST(a_guest_counts_what_it_can_and_says_why_once)
{
    struct trial trial = trial_on(0x8f, 1, 1);
    fake_x86(trial.fake, "GenuineIntel", 6, 0x8f, 3, true);
    trial.events = "{cpu/event=0xa4,umask=0x1/,cycles},instructions,page-faults";
    trial.fake->judge = lack_pmu;
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "page-faults", 0, "value", 1000);
    assert_true(isnan(number(&trial, "cpu/event=0xa4,umask=0x1/", 0, "value")));
    assert_contains(only_warning(&trial), "this machine has no PMU: the hypervisor");
    finish(&trial);
}

/* Groups that are open together share the four counters that load events can use. */
static void share_four_counters(struct fake_machine *fake, struct fake_event *event)
{
    size_t open = fake_open_count(fake);
    event->time_enabled = 600;
    event->time_running = open > 4 ? 300 : 600;
    event->count = event->time_running;
}

TEST(passes_give_every_event_all_the_time)
{
    static char program[] = "true";
    char *const command[] = {program, NULL};
    for (int in_passes = 0; in_passes <= 1; in_passes++) {
        struct trial trial = server("r1d1,r2d1,r4d1,r8d1,r10d1,r20d1");
        trial.job = (struct hl_count_job){.runs = 1, .command = command, .in_passes = in_passes};
        trial.fake->before_read = share_four_counters;
        run(&trial);
        assert_int_equal(trial.rows->row_count, 6);
        assert_number(trial, "r1d1", 0, "coverage", in_passes ? 1 : 0.5);
        assert_number(trial, "r20d1", 0, "coverage", in_passes ? 1 : 0.5);
        assert_number(trial, "r20d1", 0, "value", 600);
        finish(&trial);
    }
}

static void count_by_run(struct fake_machine *fake, struct fake_event *event)
{
    static const uint64_t counts[] = {900, 1000, 1100};
    event->count = counts[fake->events.count - 1];
    event->time_enabled = event->time_running = 1;
}

TEST(repeats_give_the_mean_and_its_standard_error)
{
    static char program[] = "true";
    struct trial trial = server("cycles");
    trial.job = (struct hl_count_job){.runs = 3, .command = (char *const[]){program, NULL}};
    trial.fake->before_read = count_by_run;
    run(&trial);
    assert_number(trial, "cycles", 0, "value", 1000);
    assert_number(trial, "cycles", 0, "spread", 100 * (100 / sqrt(3)) / 1000);
    finish(&trial);
}

static void pin_each_thread_to_one_kind(struct fake_machine *fake, struct fake_event *event)
{
    (void)fake;
    bool runs = is_on_small_cores(event) == (event->attachment.pid == 8);
    event->count = runs ? (uint64_t)event->attachment.pid * 100 : 0;
    event->time_running = runs ? 1000 : 0;
    event->time_enabled = 1000;
}

TEST(threads_on_different_kinds_of_core_are_added)
{
    struct trial trial = hybrid("instructions");
    trial.fake->before_read = pin_each_thread_to_one_kind;
    on_thread(&trial, 7);
    on_thread(&trial, 8);
    run(&trial);
    assert_number(trial, "instructions", 2, "value", 700 + 800);
    assert_number(trial, "instructions", 2, "coverage", 1);
    finish(&trial);
}

TEST(a_chosen_cpu_brings_only_its_own_l3)
{
    struct trial trial = trial_on(0x8f, 1, 4);
    trial.events = "amd_l3/event=1/";
    fake_pmu(trial.fake, "amd_l3", FIRST_IMC_TYPE, UNCORE_FORMATS "; cpumask 0,2");
    for (int cpu = 0; cpu < 8; cpu++)
        fake_file(trial.fake, cpu % 4 < 2 ? "0-1,4-5" : "2-3,6-7",
                  "sys/devices/system/cpu/cpu%d/cache/index3/shared_cpu_list", cpu);
    on_cpus(&trial, "3", HL_BREAKDOWN_NONE);
    run(&trial);
    assert_int_equal(trial.fake->events.count, 1);
    assert_int_equal(trial.fake->events.items[0].attachment.cpu, 2);
    finish(&trial);
}

static int lend_to_guests(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.exclude_guest ? 0 : EOPNOTSUPP;
}

TEST(guests_are_left_out_where_the_kernel_insists)
{
    struct trial trial = server("cycles");
    trial.fake->judge = lend_to_guests;
    on_thread(&trial, 7);
    run(&trial);
    assert_number(trial, "cycles", 0, "value", 1000);
    finish(&trial);
}

RUN_TESTS(cmocka_unit_test(threads_on_different_kinds_of_core_are_added),
          cmocka_unit_test(a_chosen_cpu_brings_only_its_own_l3),
          cmocka_unit_test(guests_are_left_out_where_the_kernel_insists),
          cmocka_unit_test(multiplexed_counts_are_extrapolated_and_say_so),
          cmocka_unit_test(a_metric_names_the_event_that_the_cpu_lacks),
          cmocka_unit_test(time_does_not_add_up_over_cpus),
          cmocka_unit_test(intervals_hold_what_is_new),
          cmocka_unit_test(offline_cpus_and_nodes_without_cpus_get_no_rows),
          cmocka_unit_test(threads_of_a_core_are_added),
          cmocka_unit_test(an_uncore_unit_that_serves_two_nodes_is_counted_once),
          cmocka_unit_test(chosen_cpus_bring_only_the_uncore_of_their_socket),
          cmocka_unit_test(uncore_events_beside_a_task_count_the_machine),
          cmocka_unit_test(a_task_is_followed_on_every_kind_of_core),
          cmocka_unit_test(each_cpu_counts_on_its_own_kind_of_core),
          cmocka_unit_test(slots_lead_the_topdown_events),
          cmocka_unit_test(two_names_for_one_event_take_one_counter),
          cmocka_unit_test(a_group_that_the_kernel_refuses_is_split),
          cmocka_unit_test(a_user_counts_user_space_and_is_told),
          cmocka_unit_test(counting_nothing_for_lack_of_privilege_is_a_failure),
          cmocka_unit_test(a_thread_that_ends_meanwhile_is_passed_over),
          cmocka_unit_test(a_guest_counts_what_it_can_and_says_why_once),
          cmocka_unit_test(passes_give_every_event_all_the_time),
          cmocka_unit_test(repeats_give_the_mean_and_its_standard_error))
