/* What the kernel's settings and this process's privileges allow. */
#pragma once

#include "machine/machine.h"

enum { HL_CAPABILITY_SYS_ADMIN = 21, HL_CAPABILITY_PERFMON = 38 };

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

/* Whether perf_event_paranoid is so high that CAP_PERFMON does not help, on kernels that heed it.
 */
static inline bool hl_policy_forbids_all(const struct hl_policy *policy)
{
    return policy->paranoid > 2 && !policy->is_admin;
}

/* Each raises a limit of this process as far as it may. False when it was there already. */
bool hl_raise_open_file_limit(void);
bool hl_raise_locked_memory_limit(void);
