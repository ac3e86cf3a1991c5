/* Why perf_event_open said no, and what the user can do about it. */
#pragma once

#include "machine/machine.h"

enum hl_refusal_cause {
    HL_REFUSAL_NO_PERF_EVENTS, /* the kernel was built without them */
    HL_REFUSAL_NO_PMU,
    HL_REFUSAL_HIDDEN_PMU, /* by the hypervisor */
    HL_REFUSAL_NO_SUCH_EVENT,
    HL_REFUSAL_INVALID, /* the driver rejects this combination of settings */
    HL_REFUSAL_NO_SAMPLING,
    HL_REFUSAL_NO_PRECISION,
    HL_REFUSAL_NEEDS_LEADER, /* Intel's auxiliary event for load sampling */
    HL_REFUSAL_SAMPLE_RATE,
    HL_REFUSAL_OLD_KERNEL,
    HL_REFUSAL_BUSY,
    HL_REFUSAL_PARANOID,
    HL_REFUSAL_NOT_OWNER, /* another user's process */
    HL_REFUSAL_SECCOMP,
    HL_REFUSAL_SECURITY_POLICY, /* SELinux, lockdown and the like */
    HL_REFUSAL_NO_SUCH_TASK,
    HL_REFUSAL_NO_SUCH_CPU,
    HL_REFUSAL_OPEN_FILES,
    HL_REFUSAL_OTHER,
};

/* Both texts are clauses, without a capital or a full stop, and name no event. */
struct hl_refusal {
    enum hl_refusal_cause cause;
    int error_number;
    char reason[200];
    char remedy[300]; /* may be empty */
};

void hl_explain_refusal(struct hl_machine *machine, const struct hl_perf_attr *attr,
                        struct hl_attachment attachment, int error_number,
                        struct hl_refusal *refusal);

/* False when the machine does have a core PMU. The reason begins "this machine has no PMU". */
bool hl_explain_missing_pmu(struct hl_machine *machine, struct hl_refusal *refusal);

/* Sets the error to "REASON; REMEDY" and returns false. */
bool hl_fail_refused(struct hl_error *error, const struct hl_refusal *refusal);
