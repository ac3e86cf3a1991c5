#include <errno.h>
#include <linux/perf_event.h>

#include "machine/refusal.h"
#include "support/fake_machine.h"
#include "support/test.h"

static const struct hl_attachment self = {0, -1};
static const struct hl_attachment whole_cpu = {-1, 0};
static const struct hl_perf_attr cycles = {.type = PERF_TYPE_HARDWARE};

/* Frees the machine. */
static struct hl_refusal explain(struct fake_machine *fake, struct hl_perf_attr attr,
                                 struct hl_attachment attachment, int error_number)
{
    struct hl_refusal refusal;
    hl_explain_refusal(fake->machine, &attr, attachment, error_number, &refusal);
    fake_machine_free(fake);
    return refusal;
}

TEST(a_missing_pmu_is_told_from_a_missing_event)
{
    struct fake_machine *fake = fake_machine_new();
    fake_x86(fake, "AuthenticAMD", 25, 1, 1, true);
    struct hl_refusal refusal = explain(fake, cycles, self, ENOENT);
    assert_int_equal(refusal.cause, HL_REFUSAL_HIDDEN_PMU);
    assert_contains(refusal.reason, "this machine has no PMU: the hypervisor");
    assert_contains(refusal.remedy, "virtual PMU");

    assert_int_equal(explain(fake_machine_new(), cycles, self, ENOENT).cause, HL_REFUSAL_NO_PMU);

    fake = fake_machine_new();
    fake_pmu(fake, "cpu", 4, NULL);
    assert_int_equal(explain(fake, cycles, self, ENOENT).cause, HL_REFUSAL_NO_SUCH_EVENT);
}

TEST(the_paranoid_level_that_would_do_is_named)
{
    assert_contains(explain(fake_machine_new(), cycles, self, EACCES).remedy, "paranoid=1");
    assert_contains(explain(fake_machine_new(), cycles, whole_cpu, EACCES).remedy, "paranoid=0");

    const struct hl_perf_attr user = {.exclude_kernel = 1};
    struct fake_machine *fake = fake_machine_new();
    fake_file(fake, "3", "proc/sys/kernel/perf_event_paranoid");
    assert_contains(explain(fake, user, self, EACCES).remedy, "paranoid=2");

    assert_int_equal(explain(fake_machine_new(), user, (struct hl_attachment){1, -1}, EACCES).cause,
                     HL_REFUSAL_NOT_OWNER);
}

TEST(a_seccomp_filter_is_told_from_privilege)
{
    struct fake_machine *fake = fake_machine_new();
    fake_file(fake, "CapEff:\t00000000a80425fb\nSeccomp:\t2", "proc/self/status");
    struct hl_refusal refusal = explain(fake, cycles, self, EPERM);
    assert_int_equal(refusal.cause, HL_REFUSAL_SECCOMP);
    assert_contains(refusal.remedy, "--cap-add PERFMON");
}

TEST(root_in_a_user_namespace_has_no_privilege)
{
    for (int inside = 0; inside <= 1; inside++) {
        struct fake_machine *fake = fake_machine_new();
        fake_file(fake, "CapEff:\t000001ffffffffff", "proc/self/status");
        fake_file(fake, inside ? "0 1000 1" : "0 0 4294967295", "proc/self/uid_map");
        assert_int_equal(explain(fake, cycles, self, EACCES).cause,
                         inside ? HL_REFUSAL_PARANOID : HL_REFUSAL_SECURITY_POLICY);
    }
}

TEST(ibs_for_one_process_is_too_new_for_linux_6_1)
{
    static const struct {
        const char *release;
        struct hl_perf_attr attr;
        pid_t pid;
        bool is_too_old;
    } cases[] = {
        {"6.1.0-18-amd64", {.type = 11}, 7, true},
        {"5.15.0", {.type = PERF_TYPE_HARDWARE, .precise_ip = 1}, 7, true},
        {"6.1.0-18-amd64", {.type = 11}, -1, false},
        {"6.2.0", {.type = 11}, 7, false},
        {"6.10.0", {.type = 11}, 7, false},
    };
    for (size_t at = 0; at < HL_COUNT(cases); at++) {
        struct fake_machine *fake = fake_machine_new();
        fake_x86(fake, "AuthenticAMD", 25, 1, 1, false);
        fake_pmu(fake, "cpu", 4, NULL);
        fake_pmu(fake, "ibs_op", 11, NULL);
        fake_file(fake, cases[at].release, "proc/sys/kernel/osrelease");
        struct hl_refusal refusal =
            explain(fake, cases[at].attr, (struct hl_attachment){cases[at].pid, 0}, EINVAL);
        assert_int_equal(strstr(refusal.remedy, "-a works") != NULL, cases[at].is_too_old);
    }
}

TEST(any_thread_takes_the_right_to_whole_cpus)
{
    struct fake_machine *fake = fake_machine_new();
    fake_x86(fake, "GenuineIntel", 6, 0x55, 4, false);
    const struct hl_perf_attr any = {PERF_TYPE_RAW, .config = 0x20003c, .exclude_kernel = 1};
    struct hl_refusal refusal = explain(fake, any, (struct hl_attachment){7, -1}, EACCES);
    assert_contains(refusal.reason, "AnyThread");
    assert_contains(refusal.remedy, "paranoid=0");
}

TEST(paranoid_3_is_lifted_only_by_cap_sys_admin)
{
    static const char *const statuses[] = {"CapEff:\t0", "CapEff:\t4000000000", "CapEff:\t200000"};
    for (size_t at = 0; at < HL_COUNT(statuses); at++) {
        struct fake_machine *fake = fake_machine_new();
        fake_file(fake, "3", "proc/sys/kernel/perf_event_paranoid");
        fake_file(fake, statuses[at], "proc/self/status");
        struct hl_refusal refusal = explain(fake, cycles, self, EACCES);
        assert_contains(refusal.remedy, at < 2 ? "CAP_SYS_ADMIN" : "SELinux");
        assert_null(strstr(refusal.remedy, "CAP_PERFMON"));
    }
}

RUN_TESTS(cmocka_unit_test(ibs_for_one_process_is_too_new_for_linux_6_1),
          cmocka_unit_test(any_thread_takes_the_right_to_whole_cpus),
          cmocka_unit_test(paranoid_3_is_lifted_only_by_cap_sys_admin),
          cmocka_unit_test(a_missing_pmu_is_told_from_a_missing_event),
          cmocka_unit_test(the_paranoid_level_that_would_do_is_named),
          cmocka_unit_test(a_seccomp_filter_is_told_from_privilege),
          cmocka_unit_test(root_in_a_user_namespace_has_no_privilege))
