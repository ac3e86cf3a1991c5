/* What the kernel's settings and this process's privileges allow. */
#pragma once

#include "machine/machine.h"

#define HL_UNLIMITED UINT64_MAX

struct hl_policy {
    bool has_perf_events; /* false when the kernel lacks them, or its settings cannot be read */
    int paranoid;         /* kernel.perf_event_paranoid */
    bool privileged;      /* CAP_PERFMON or CAP_SYS_ADMIN, outside any user namespace */
    bool seccomp;         /* a filter applies to this process */
    bool nmi_watchdog;    /* it holds a cycle counter on every CPU */
    int kptr_restrict;
    uint64_t most_samples_per_second; /* 0 when unknown */
    uint64_t most_stack_frames;       /* 0 when unknown */
    uint64_t ring_bytes_per_cpu;      /* kernel.perf_event_mlock_kb */
    uint64_t locked_bytes;            /* RLIMIT_MEMLOCK, which rings may use on top of that */
    uint64_t open_files;              /* the hard RLIMIT_NOFILE */
};

/* Never NULL. */
const struct hl_policy *hl_machine_policy(struct hl_machine *machine);

/* The same as the policy's, from one file. */
bool hl_machine_has_nmi_watchdog(struct hl_machine *machine);

static inline bool hl_policy_allows_kernel(const struct hl_policy *policy)
{
    return policy->privileged || policy->paranoid <= 1;
}

static inline bool hl_policy_allows_all_cpus(const struct hl_policy *policy)
{
    return policy->privileged || policy->paranoid <= 0;
}

/* Each raises a limit of this process as far as it may. False when it was there already. */
bool hl_raise_open_file_limit(void);
bool hl_raise_locked_memory_limit(void);
