#include "sample/ibs.h"

#include "base/text.h"

#define LARGEST_CPU_NUMBER 0xfff

static const char *const capability_names[HL_IBS_CAPABILITY_COUNT] = {
    "zen4_ibs_extensions", "ldlat", "dtlb_pgsize", "rmtsocket", "strmst",
};

static bool take_number(struct hl_span *rest, char separator, unsigned base, unsigned *number)
{
    struct hl_span piece;
    uint64_t value;
    if (!hl_span_split(rest, separator, &piece))
        return false;
    piece = hl_span_trim(piece);
    if (!(hl_parse_unsigned(piece, base, &value) || hl_parse_unsigned(piece, 0, &value)) ||
        value > LARGEST_CPU_NUMBER)
        return false;
    *number = (unsigned)value;
    return true;
}

bool hl_ibs_cpu_set_cpuid(struct hl_ibs_cpu *cpu, const char *cpuid)
{
    if (!cpuid)
        return false;
    char separator = strchr(cpuid, ',') ? ',' : '-';
    struct hl_span rest = hl_span_of(cpuid);
    struct hl_span vendor;
    unsigned family;
    unsigned model;
    if (!hl_span_split(&rest, separator, &vendor) ||
        !hl_span_is_ignoring_case(hl_span_trim(vendor), "AuthenticAMD") ||
        !take_number(&rest, separator, 10, &family) ||
        !take_number(&rest, separator, separator == ',' ? 10 : 16, &model))
        return false;
    cpu->family = family;
    cpu->model = model;
    return true;
}

unsigned hl_ibs_capability_named(const char *name)
{
    for (unsigned bit = 0; bit < HL_IBS_CAPABILITY_COUNT; bit++) {
        if (strcmp(name, capability_names[bit]) == 0)
            return 1U << bit;
    }
    return 0;
}

const char *hl_ibs_capability_name(enum hl_ibs_capability capability)
{
    return capability_names[__builtin_ctz(capability)];
}

enum hl_ibs_unit hl_ibs_unit_of_pmu(const char *pmu_name)
{
    if (pmu_name && hl_starts_with(pmu_name, "ibs_op"))
        return HL_IBS_OP;
    if (pmu_name && hl_starts_with(pmu_name, "ibs_fetch"))
        return HL_IBS_FETCH;
    return HL_IBS_NONE;
}
