/* An encoded event: what to open, where, and what its counts mean. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/array.h"
#include "machine/attr.h"

enum hl_event_kind {
    HL_EVENT_CORE,   /* on the counters of a CPU core, generic events included */
    HL_EVENT_UNCORE, /* counts for a package or die, never for a task */
    HL_EVENT_OTHER,  /* another PMU that can follow a task: msr, ibs_op, arm_spe_0 */
    HL_EVENT_SOFTWARE,
    HL_EVENT_TRACEPOINT,
    HL_EVENT_BREAKPOINT,
    HL_EVENT_TOOL, /* never opened: the counting code supplies it; config is an hl_tool_event */
};

/* The numbers are perf's. */
#define HL_TYPE_TOOL UINT32_C(0xfffffffe)
enum hl_tool_event {
    HL_TOOL_DURATION_TIME = 1,
    HL_TOOL_USER_TIME,
    HL_TOOL_SYSTEM_TIME,
    HL_TOOL_HAS_PMEM,
    HL_TOOL_NUM_CORES,
    HL_TOOL_NUM_CPUS,
    HL_TOOL_NUM_CPUS_ONLINE,
    HL_TOOL_NUM_DIES,
    HL_TOOL_NUM_PACKAGES,
    HL_TOOL_SLOTS,
    HL_TOOL_SMT_ON,
    HL_TOOL_SYSTEM_TSC_FREQ,
    HL_TOOL_CORE_WIDE,
    HL_TOOL_TARGET_CPU,
};

/* The register beside the counter that config1 goes to. Events compete for these too. */
enum hl_extra_register {
    HL_EXTRA_NONE,
    HL_EXTRA_OFFCORE,
    HL_EXTRA_LOAD_LATENCY,
    HL_EXTRA_FRONTEND,
};

/* What the string asked for that the attribute has no field for, or cannot tell from a default. */
enum hl_event_request {
    HL_REQUEST_PRIVILEGE = 1 << 0,      /* u, k or h was given */
    HL_REQUEST_GUEST_OR_HOST = 1 << 1,  /* G or H was given */
    HL_REQUEST_MOST_PRECISE = 1 << 2,   /* P: start at precise_ip 3 and step down */
    HL_REQUEST_SAMPLE_READ = 1 << 3,    /* S */
    HL_REQUEST_WEAK_GROUP = 1 << 4,     /* W: split the group if it cannot be opened whole */
    HL_REQUEST_RETIRE_LATENCY = 1 << 5, /* R: the value is a latency, not a count */
    HL_REQUEST_KEEP_GROUP = 1 << 6,     /* X: do not split the group by PMU */
    HL_REQUEST_PERIOD = 1 << 7,         /* period= or freq=, which the attribute holds */
    HL_REQUEST_INHERIT = 1 << 8,        /* inherit or no-inherit, which the attribute holds */
    HL_REQUEST_PER_CORE = 1 << 9,       /* percore: add up the threads of a core */
    HL_REQUEST_NAME = 1 << 11,          /* name= */
};

struct hl_event {
    const char *text; /* this one event as typed, without its group's braces or modifiers */
    const char *name; /* to show: the name= term, a match of a tracepoint pattern, or `text` */
    const char *pmu;  /* "cpu", "cpu_atom", "uncore_imc_0", "software", "tracepoint", "tool" */
    enum hl_event_kind kind;

    /* Only what the string says, and `size`. The caller adds disabled, read_format and so on. */
    struct hl_perf_attr attr;
    unsigned requests; /* of enum hl_event_request */

    /* False when the PMU is not on the machine, so that a built-in format stood in. */
    bool pmu_present;
    /* False when only the real machine can tell. The field is then zero and must not be used. */
    bool type_known;
    bool config_known;

    /*
     * One typed event can expand to several, one for each core type or uncore instance. Those have
     * the same `origin`, and their counts add up. Origins count from 0 in the order of typing.
     */
    size_t origin;
    /* The index in the list of the group's first event, or its own. Members are adjacent. */
    size_t leader;
    bool grouped; /* it was typed inside braces */

    /* For the planner. */
    uint64_t counter_mask; /* 0 when unknown; bits 32 and up are fixed counters */
    enum hl_extra_register extra_register;
    const char *cpus; /* the cpu= term, or the PMU's "0-7" or "0,28"; NULL for all */

    /* A count times `scale` is in `unit`, which is "" for plain counts. */
    double scale;
    const char *unit;
    bool per_package; /* the same counter shows on every CPU of a package */
    bool snapshot;    /* a level, not a sum: do not subtract readings */

    const char *caveat;        /* why its count may be wrong, or NULL */
    bool only_precise;         /* its samples need precise_ip */
    uint64_t suggested_period; /* the vendor's, for sampling; 0 for none */
    double retirement_latency; /* the vendor's mean in cycles, which stands in for R; or 0 */
    const char *call_graph;    /* the call-graph= term, or NULL */
};

#define HL_EVENT_LIST_LIMIT (1 << 16) /* events in a list, after expansion */

/* A zeroed list is empty. Its strings last as long as the list and its encoder both do. */
struct hl_event_list {
    HL_ARRAY(struct hl_event) events;
    size_t origin_count;
    /* Spares looking up counters, periods and units. Names last only as long as the text. */
    bool needs_only_attrs;
    struct hl_arena arena;
};

/* Empties the list and keeps its memory, so that encoding into it again allocates nothing. */
void hl_event_list_clear(struct hl_event_list *list);
void hl_event_list_free(struct hl_event_list *list);
