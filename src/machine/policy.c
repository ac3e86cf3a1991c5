#include "machine/policy.h"

#include <sys/resource.h>

#include "machine/state.h"

enum {
    /* The kernel's defaults, for when its settings cannot be read. */
    DEFAULT_PARANOID = 2,
    DEFAULT_RING_KILOBYTES = 516,
};

static int64_t read_setting(struct hl_machine *machine, const char *name, int64_t otherwise)
{
    int64_t value;
    bool found = hl_machine_read_number(machine, &value, HL_ROOT_PROCFS, "sys/kernel/%s", name);
    return found ? value : otherwise;
}

/* Capabilities inside a user namespace, as in a rootless container, do not count for perf. */
static bool in_user_namespace(struct hl_machine *machine)
{
    struct hl_buffer map = {0};
    bool inside = hl_machine_read_text(machine, &map, HL_ROOT_PROCESSES, "self/uid_map") &&
                  !hl_ends_with(hl_buffer_string(&map), " 4294967295");
    hl_buffer_free(&map);
    return inside;
}

static void load_privileges(struct hl_machine *machine, struct hl_policy *policy)
{
    const uint64_t enough = 1ULL << HL_CAPABILITY_SYS_ADMIN | 1ULL << HL_CAPABILITY_PERFMON;
    struct hl_buffer file = {0};
    hl_machine_read_text(machine, &file, HL_ROOT_PROCESSES, "self/status");
    const char *status = hl_buffer_string(&file);
    uint64_t capabilities;
    policy->privileged = hl_parse_unsigned(hl_find_field(status, "CapEff"), 16, &capabilities) &&
                         (capabilities & enough) && !in_user_namespace(machine);
    policy->is_admin = policy->privileged && capabilities >> HL_CAPABILITY_SYS_ADMIN & 1;
    policy->seccomp = hl_span_is(hl_find_field(status, "Seccomp"), "2");
    hl_buffer_free(&file);
}

static uint64_t amount(rlim_t limit)
{
    return limit == RLIM_INFINITY ? HL_UNLIMITED : limit;
}

bool hl_machine_has_nmi_watchdog(struct hl_machine *machine)
{
    return read_setting(machine, "nmi_watchdog", 0) != 0;
}

static void load_policy(struct hl_machine *machine, struct hl_policy *policy)
{
    int64_t paranoid = read_setting(machine, "perf_event_paranoid", INT64_MIN);
    policy->has_perf_events = paranoid != INT64_MIN;
    policy->paranoid = policy->has_perf_events ? (int)paranoid : DEFAULT_PARANOID;
    policy->nmi_watchdog = hl_machine_has_nmi_watchdog(machine);
    policy->kptr_restrict = (int)read_setting(machine, "kptr_restrict", 0);
    policy->most_samples_per_second =
        (uint64_t)read_setting(machine, "perf_event_max_sample_rate", 0);
    policy->most_stack_frames = (uint64_t)read_setting(machine, "perf_event_max_stack", 0);
    policy->ring_bytes_per_cpu =
        (uint64_t)read_setting(machine, "perf_event_mlock_kb", DEFAULT_RING_KILOBYTES) * 1024;
    load_privileges(machine, policy);

    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        policy->locked_bytes = amount(limit.rlim_cur);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        policy->open_files = amount(limit.rlim_max);
}

const struct hl_policy *hl_machine_policy(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.policy)) {
        load_policy(machine, &machine->policy);
        hl_machine_end_loading(machine, &machine->loaded.policy);
    }
    return &machine->policy;
}

static bool raise_limit(unsigned resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

bool hl_raise_open_file_limit(void)
{
    return raise_limit(RLIMIT_NOFILE);
}

bool hl_raise_locked_memory_limit(void)
{
    return raise_limit(RLIMIT_MEMLOCK);
}
