#include "machine/refusal.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/resource.h>

#include "machine/errata.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/policy.h"

/* One failed call of perf_event_open. */
struct attempt {
    struct hl_machine *machine;
    const struct hl_perf_attr *attr;
    struct hl_attachment attachment;
};

HL_PRINTF(3, 4)
static void because(struct hl_refusal *refusal, enum hl_refusal_cause cause, const char *format,
                    ...)
{
    refusal->cause = cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->reason, sizeof(refusal->reason), format, arguments);
    va_end(arguments);
}

HL_PRINTF(2, 3) static void advise(struct hl_refusal *refusal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->remedy, sizeof(refusal->remedy), format, arguments);
    va_end(arguments);
}

static const char *how_to_expose_pmu(const char *hypervisor)
{
    static const struct {
        const char *hypervisor;
        const char *setting;
    } settings[] = {
        {"KVM", " (QEMU: -cpu host,pmu=on)"},
        {"VMware", " (vpmc.enable = \"TRUE\")"},
        {"Hyper-V", " (Set-VMProcessor -Perfmon pmu)"},
        {"Xen", " (boot Xen with vpmu=on)"},
    };
    for (size_t i = 0; hypervisor && i < HL_COUNT(settings); i++) {
        if (strcmp(hypervisor, settings[i].hypervisor) == 0)
            return settings[i].setting;
    }
    return "";
}

bool hl_explain_missing_pmu(struct hl_machine *machine, struct hl_refusal *refusal)
{
    if (hl_machine_core_pmus(machine)->count > 0)
        return false;
    *refusal = (struct hl_refusal){.error_number = ENOENT};
    const struct hl_identity *identity = hl_machine_identity(machine);
    if (!identity->is_guest) {
        because(refusal, HL_REFUSAL_NO_PMU,
                "this machine has no PMU: the kernel has no driver for this CPU's counters");
        advise(refusal, "'dmesg | grep -i perf' tells why, and a newer kernel may have one");
        return true;
    }
    if (identity->hypervisor)
        because(refusal, HL_REFUSAL_HIDDEN_PMU,
                "this machine has no PMU: the hypervisor (%s) hides it", identity->hypervisor);
    else
        because(refusal, HL_REFUSAL_HIDDEN_PMU, "this machine has no PMU: the hypervisor hides it");
    advise(refusal, "for hardware events, give the VM a virtual PMU%s or use bare metal",
           how_to_expose_pmu(identity->hypervisor));
    return true;
}

static bool lacks_pmu(const struct attempt *attempt, struct hl_refusal *refusal)
{
    uint32_t type = attempt->attr->type;
    return (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW) &&
           hl_explain_missing_pmu(attempt->machine, refusal);
}

static bool has_erratum(const struct attempt *attempt, enum hl_erratum erratum)
{
    return hl_machine_errata(attempt->machine) >> erratum & 1;
}

static bool is_of_core(const struct attempt *attempt)
{
    uint32_t type = attempt->attr->type;
    const struct hl_pmu *pmu = hl_machine_pmu_of_type(attempt->machine, type);
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_RAW || (pmu && pmu->is_core);
}

/* The highest perf_event_paranoid that lets an ordinary user do this. */
static int paranoid_needed(const struct attempt *attempt, const char **deed)
{
    if (attempt->attachment.pid == -1 || attempt->attachment.is_cgroup) {
        *deed = "measuring whole CPUs";
        return 0;
    }
    if (hl_counts_any_thread(attempt->attr) && is_of_core(attempt) &&
        has_erratum(attempt, HL_ERRATUM_ANY_THREAD_IS_PRIVILEGED)) {
        *deed = "counting both threads of a core (AnyThread)";
        return 0;
    }
    if (!attempt->attr->exclude_kernel || (attempt->attr->sample_type & PERF_SAMPLE_PHYS_ADDR)) {
        *deed =
            attempt->attr->exclude_kernel ? "sampling physical addresses" : "measuring the kernel";
        return 1;
    }
    *deed = "any measuring";
    return 2;
}

static void explain_denial(const struct attempt *attempt, struct hl_refusal *refusal)
{
    const struct hl_policy *policy = hl_machine_policy(attempt->machine);
    const char *deed;
    int needed = paranoid_needed(attempt, &deed);

    /* The kernel's own checks answer EACCES; the filters of containers answer EPERM. */
    if (refusal->error_number == EPERM && policy->seccomp) {
        because(refusal, HL_REFUSAL_SECCOMP,
                "a seccomp filter, such as a container's, blocks perf_event_open");
        advise(refusal, "allow that call in the filter, or give the container CAP_PERFMON "
                        "(docker run --cap-add PERFMON)");
    } else if (hl_policy_forbids_all(policy) &&
               has_erratum(attempt, HL_ERRATUM_PARANOID_NEEDS_ADMIN)) {
        because(refusal, HL_REFUSAL_PARANOID, "kernel.perf_event_paranoid is %d: %s",
                policy->paranoid, hl_erratum_text(HL_ERRATUM_PARANOID_NEEDS_ADMIN));
        advise(refusal,
               "run 'sudo sysctl kernel.perf_event_paranoid=%d', or run as root or with "
               "CAP_SYS_ADMIN",
               policy->privileged ? 2 : needed);
    } else if (!policy->privileged && policy->paranoid > needed) {
        because(refusal, HL_REFUSAL_PARANOID,
                "kernel.perf_event_paranoid is %d, which forbids %s without privilege",
                policy->paranoid, deed);
        advise(
            refusal,
            "run 'sudo sysctl kernel.perf_event_paranoid=%d', or run as root or with CAP_PERFMON",
            needed);
    } else if (!policy->privileged && attempt->attachment.pid > 0 &&
               !attempt->attachment.is_cgroup && refusal->error_number == EACCES) {
        because(refusal, HL_REFUSAL_NOT_OWNER, "this user may not trace task %d",
                (int)attempt->attachment.pid);
        advise(refusal, "run as its owner, as root or with CAP_PERFMON");
    } else if (!policy->privileged) {
        because(refusal, HL_REFUSAL_SECURITY_POLICY, "the kernel denies this user the event");
        advise(refusal, "run as root or with CAP_PERFMON");
    } else {
        because(refusal, HL_REFUSAL_SECURITY_POLICY,
                "the kernel denies the event in spite of privilege");
        advise(refusal, "look for SELinux, AppArmor or lockdown denials in the kernel's log");
    }
}

/* AMD's driver hands precise core events on to IBS. */
static bool is_ibs_for_a_task(const struct attempt *attempt, const struct hl_pmu *pmu)
{
    bool is_ibs = (pmu && hl_starts_with(pmu->name, "ibs_")) ||
                  (attempt->attr->precise_ip > 0 && is_of_core(attempt) &&
                   hl_machine_pmu(attempt->machine, hl_span_of("ibs_op")));
    return is_ibs && attempt->attachment.pid != -1 && !attempt->attachment.is_cgroup;
}

static void explain_invalid(const struct attempt *attempt, struct hl_refusal *refusal)
{
    const struct hl_perf_attr *attr = attempt->attr;
    uint64_t fastest = hl_machine_policy(attempt->machine)->most_samples_per_second;
    const struct hl_pmu *pmu = hl_machine_pmu_of_type(attempt->machine, attr->type);

    if (attr->freq && fastest > 0 && attr->sample_freq > fastest) {
        because(refusal, HL_REFUSAL_SAMPLE_RATE,
                "the kernel allows at most %" PRIu64 " samples a second", fastest);
        advise(refusal, "ask for fewer with -F, or raise kernel.perf_event_max_sample_rate");
    } else if (is_ibs_for_a_task(attempt, pmu) &&
               has_erratum(attempt, HL_ERRATUM_IBS_NEEDS_WHOLE_CPUS)) {
        because(refusal, HL_REFUSAL_OLD_KERNEL, "%s",
                hl_erratum_text(HL_ERRATUM_IBS_NEEDS_WHOLE_CPUS));
        advise(refusal, "-a works, as root or with kernel.perf_event_paranoid=0");
    } else if (pmu && pmu->is_uncore && attempt->attachment.pid != -1) {
        because(refusal, HL_REFUSAL_INVALID, "the PMU %s counts for the machine, not for a task",
                pmu->name);
        advise(refusal, "add -a");
    } else {
        because(refusal, HL_REFUSAL_INVALID, "the driver of %s rejects the event's settings",
                pmu ? pmu->name : "the PMU");
        if (pmu && !pmu->is_core && (attr->exclude_user || attr->exclude_kernel))
            advise(refusal, "it may not tell user from kernel: count both, which can take "
                            "kernel.perf_event_paranoid=1 or root");
    }
}

static void explain_unsupported(const struct attempt *attempt, struct hl_refusal *refusal)
{
    if (attempt->attr->precise_ip > 0) {
        because(refusal, HL_REFUSAL_NO_PRECISION, "the PMU cannot sample the event that precisely");
        advise(refusal, "use fewer p modifiers");
    } else if (attempt->attr->sample_period > 0) {
        because(refusal, HL_REFUSAL_NO_SAMPLING, "the PMU cannot sample the event in this way");
        advise(refusal, "sample cpu-clock instead");
    } else {
        because(refusal, HL_REFUSAL_NO_SUCH_EVENT, "the PMU does not support the event");
    }
}

static void explain_open_files(struct hl_refusal *refusal)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    because(refusal, HL_REFUSAL_OPEN_FILES,
            "each event takes a descriptor for each CPU or thread, and the limit is %" PRIu64,
            (uint64_t)limit.rlim_cur);
    advise(refusal, "raise it with 'ulimit -n', or measure fewer events, CPUs or threads");
}

static void explain_other(const struct attempt *attempt, struct hl_refusal *refusal)
{
    switch (refusal->error_number) {
    case ENOSYS:
        because(refusal, HL_REFUSAL_NO_PERF_EVENTS,
                "this kernel or sandbox has no perf_event_open");
        advise(refusal, "use a Linux kernel built with CONFIG_PERF_EVENTS");
        break;
    case ENODATA:
        because(refusal, HL_REFUSAL_NEEDS_LEADER,
                "this CPU samples loads only beside an auxiliary event");
        advise(refusal, "lead the group with mem-loads-aux");
        break;
    case E2BIG:
        because(refusal, HL_REFUSAL_OLD_KERNEL, "this kernel is too old for the event's settings");
        break;
    case EBUSY:
    case ENOSPC:
        because(refusal, HL_REFUSAL_BUSY, "no counter or breakpoint register is free");
        advise(refusal, "measure fewer at once, or stop other profilers and debuggers");
        break;
    case ESRCH:
        because(refusal, HL_REFUSAL_NO_SUCH_TASK, "task %d does not exist",
                (int)attempt->attachment.pid);
        break;
    default:
        because(refusal, HL_REFUSAL_OTHER, "perf_event_open failed: %s",
                strerror(refusal->error_number));
    }
}

void hl_explain_refusal(struct hl_machine *machine, const struct hl_perf_attr *attr,
                        struct hl_attachment attachment, int error_number,
                        struct hl_refusal *refusal)
{
    const struct attempt attempt = {machine, attr, attachment};
    *refusal = (struct hl_refusal){.error_number = error_number};
    switch (error_number) {
    case EACCES:
    case EPERM:
        explain_denial(&attempt, refusal);
        break;
    case ENOENT:
    case ENXIO:
        if (!lacks_pmu(&attempt, refusal))
            because(refusal, HL_REFUSAL_NO_SUCH_EVENT, "this CPU or kernel has no such event");
        break;
    case ENODEV:
        if (!lacks_pmu(&attempt, refusal))
            because(refusal, attachment.cpu < 0 ? HL_REFUSAL_NO_SUCH_EVENT : HL_REFUSAL_NO_SUCH_CPU,
                    "the CPU is offline, or lacks a feature that the event needs");
        break;
    case EINVAL:
        if (!lacks_pmu(&attempt, refusal))
            explain_invalid(&attempt, refusal);
        break;
    case EOPNOTSUPP:
        if (!lacks_pmu(&attempt, refusal))
            explain_unsupported(&attempt, refusal);
        break;
    case EMFILE:
        explain_open_files(refusal);
        break;
    default:
        explain_other(&attempt, refusal);
    }
    refusal->error_number = error_number;
}

bool hl_fail_refused(struct hl_error *error, const struct hl_refusal *refusal)
{
    hl_error_set(error, HL_ERROR_UNSUPPORTED, HL_NO_POSITION, "%s%s%s", refusal->reason,
                 refusal->remedy[0] ? "; " : "", refusal->remedy);
    error->error_number = refusal->error_number;
    return false;
}
