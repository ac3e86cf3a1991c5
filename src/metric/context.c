#include "metric/context.h"

#include <math.h>
#include <string.h>

static const char *const literal_names[HL_LITERAL_COUNT] = {
    [HL_LITERAL_SMT_ON] = "smt_on",
    [HL_LITERAL_CORE_WIDE] = "core_wide",
    [HL_LITERAL_TARGET_CPU] = "target_cpu",
    [HL_LITERAL_HAS_PMEM] = "has_pmem",
    [HL_LITERAL_NUM_CPUS] = "num_cpus",
    [HL_LITERAL_NUM_CPUS_ONLINE] = "num_cpus_online",
    [HL_LITERAL_NUM_CORES] = "num_cores",
    [HL_LITERAL_NUM_DIES] = "num_dies",
    [HL_LITERAL_NUM_PACKAGES] = "num_packages",
    [HL_LITERAL_SYSTEM_TSC_FREQ] = "system_tsc_freq",
    [HL_LITERAL_SLOTS] = "slots",
    [HL_LITERAL_SOURCE_COUNT] = "source_count",
};

/* The variant and revision fields of Arm's MIDR. */
#define MIDR_REVISION UINT64_C(0x00f0000f)

struct hl_metric_context hl_metric_context_make(void)
{
    struct hl_metric_context context = {0};
    for (size_t at = 0; at < HL_LITERAL_COUNT; at++)
        context.literals[at] = NAN;
    return context;
}

const char *hl_literal_name(enum hl_literal literal)
{
    return literal_names[literal];
}

bool hl_literal_find(struct hl_span name, enum hl_literal *literal)
{
    if (name.length > 0 && name.text[0] == '#')
        name = (struct hl_span){name.text + 1, name.length - 1};
    for (size_t at = 0; at < HL_LITERAL_COUNT; at++) {
        if (hl_span_is_ignoring_case(name, literal_names[at])) {
            *literal = (enum hl_literal)at;
            return true;
        }
    }
    return false;
}

bool hl_metric_context_assign(struct hl_metric_context *context, const char *assignment,
                              struct hl_error *error)
{
    const char *equals = strchr(assignment, '=');
    double value;
    if (!equals || !hl_parse_real(hl_span_trim(hl_span_of(equals + 1)), &value) ||
        !isfinite(value) || value < 0)
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not NAME=NUMBER, as in smt_on=1",
                       assignment);

    struct hl_span name = hl_span_trim((struct hl_span){assignment, (size_t)(equals - assignment)});
    enum hl_literal literal;
    if (!hl_literal_find(name, &literal)) {
        hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION,
                     "no literal is called '%.*s'; there are", HL_SPAN_ARGUMENTS(name));
        for (size_t at = 0; at < HL_LITERAL_COUNT; at++)
            hl_error_append(error, "%s %s", at > 0 ? "," : "", literal_names[at]);
        return false;
    }
    context->literals[literal] = value;
    return true;
}

enum hl_answer hl_metric_context_is_cpu(const struct hl_metric_context *context, const char *cpuid)
{
    if (!context->cpuid)
        return HL_ANSWER_UNKNOWN;
    uint64_t actual, wanted;
    bool same;
    if (hl_parse_unsigned(hl_span_of(context->cpuid), 0, &actual) &&
        hl_parse_unsigned(hl_span_of(cpuid), 0, &wanted)) {
        same = (actual & ~MIDR_REVISION) == (wanted & ~MIDR_REVISION) &&
               (actual & MIDR_REVISION) >= (wanted & MIDR_REVISION);
    } else {
        /* An x86 identifier without a stepping stands for every stepping. */
        size_t length = strlen(cpuid);
        same = strlen(context->cpuid) >= length &&
               hl_span_is_ignoring_case((struct hl_span){context->cpuid, length}, cpuid) &&
               (context->cpuid[length] == '\0' || context->cpuid[length] == '-');
    }
    return same ? HL_ANSWER_YES : HL_ANSWER_NO;
}
