/* What formulas may ask about the counted machine, beyond the counts. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum hl_literal {
    HL_LITERAL_SMT_ON,
    HL_LITERAL_CORE_WIDE,  /* every thread of each counted core is counted */
    HL_LITERAL_TARGET_CPU, /* CPUs are counted, not tasks */
    HL_LITERAL_HAS_PMEM,
    HL_LITERAL_NUM_CPUS,
    HL_LITERAL_NUM_CPUS_ONLINE,
    HL_LITERAL_NUM_CORES,
    HL_LITERAL_NUM_DIES,
    HL_LITERAL_NUM_PACKAGES,
    HL_LITERAL_SYSTEM_TSC_FREQ,
    HL_LITERAL_SLOTS,
    HL_LITERAL_SOURCE_COUNT, /* stands in for source_count() of rows that were saved merged */
    HL_LITERAL_COUNT,
};

enum hl_answer { HL_ANSWER_NO, HL_ANSWER_YES, HL_ANSWER_UNKNOWN };

/* Two names with the same identity count the same thing. */
struct hl_event_identity {
    uint64_t words[4];
};

struct hl_metric_context {
    double literals[HL_LITERAL_COUNT]; /* NaN when not known */
    const char *cpuid;                 /* for strcmp_cpuid_str(); NULL when not known */

    /* For has_event(), in perf's syntax. `pmu` is the metric's, or NULL. May be NULL: no. */
    bool (*has_event)(void *data, const char *event, const char *pmu);
    /* Lets r500fa stand for PM_RUN_INST_CMPL. False when it does not encode. May be NULL. */
    bool (*identify)(void *data, const char *event, const char *pmu,
                     struct hl_event_identity *identity);
    void *data;
};

/* A context in which nothing is known. */
struct hl_metric_context hl_metric_context_make(void);

/* Without the '#', in lower case. */
const char *hl_literal_name(enum hl_literal literal);

/* In any case, with or without the '#'. */
bool hl_literal_find(struct hl_span name, enum hl_literal *literal);

/* Sets a literal from "NAME=VALUE". */
bool hl_metric_context_assign(struct hl_metric_context *context, const char *assignment,
                              struct hl_error *error);

/* strcmp_cpuid_str(): whether the CPU is that one; on Arm, that revision or a later one. */
enum hl_answer hl_metric_context_is_cpu(const struct hl_metric_context *context, const char *cpuid);
