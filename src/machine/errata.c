#include "machine/errata.h"

#include <fnmatch.h>

#include "base/text.h"
#include "machine/identity.h"

enum vendor { INTEL = 1 << 0, AMD = 1 << 1, POWER = 1 << 2, OTHER = 1 << 3 };
enum { ANY_VENDOR = INTEL | AMD | POWER | OTHER };

#define LINUX(major, minor) ((major) << 16 | (minor))

/* Alder, Raptor, Meteor and Arrow Lake, Sierra Forest and Grand Ridge. */
static const char *const with_e_cores[] = {"*-6-9[7A]-*", "*-6-A[ACF]-*", "*-6-B[567AEF]-*",
                                           "*-6-C[56]-*", NULL};
static const char *const from_zen_4[] = {"*-25-[167A]?-*", "*-2[6-9]-*-*", NULL};

static const struct erratum {
    const char *name;
    unsigned vendors;
    const char *text;
    unsigned first, last;    /* the releases that are known to have it; 0 for no bound */
    const char *const *cpus; /* likewise, as patterns of their IDs; NULL for all */
    /* Distributions backport, so what a sample shows by itself is mended everywhere. */
    bool shows_in_samples;
} errata[HL_ERRATUM_COUNT] = {
    [HL_ERRATUM_PMU_WITHOUT_CPUS] =
        {"pmu-without-cpus", ANY_VENDOR,
         "a hybrid CPU has a PMU for each kind of core, even if none of that kind is online"},
    [HL_ERRATUM_PARANOID_NEEDS_ADMIN] = {"paranoid-needs-admin", ANY_VENDOR,
                                         "above 2, the kernels of Debian and Ubuntu ask for "
                                         "CAP_SYS_ADMIN, and CAP_PERFMON is not enough"},

    [HL_ERRATUM_ANY_THREAD_IS_PRIVILEGED] = {"any-thread-is-privileged", INTEL,
                                             "AnyThread counts the core's other thread too, so it "
                                             "takes the right to measure whole CPUs"},
    [HL_ERRATUM_PEBS_SOURCE_BY_CODE] =
        {"pebs-source-by-code", INTEL,
         "an event's code decides whether its precise samples have a data source"},
    [HL_ERRATUM_STORE_AS_LOAD] = {"store-as-load", INTEL,
                                  "the store event of E-cores calls its samples loads",
                                  .first = LINUX(6, 0), .last = LINUX(6, 8), .cpus = with_e_cores,
                                  .shows_in_samples = true},
    [HL_ERRATUM_PEBS_COLLISIONS] =
        {"pebs-collisions", INTEL,
         "the driver drops a PEBS record when two counters overflow at once"},
    [HL_ERRATUM_CLOCK_STOPS_LARGE_PEBS] =
        {"clock-stops-large-pebs", INTEL,
         "with a clock other than the kernel's own, every PEBS sample takes an interrupt"},
    [HL_ERRATUM_LATE_CALL_CHAIN] =
        {"late-call-chain", INTEL | AMD,
         "the call chain of a precise sample starts at the interrupt, which comes later"},

    [HL_ERRATUM_IBS_ONLY_RAW] =
        {"ibs-only-raw", AMD,
         "IBS fills in its raw registers, but no address, data source or latency",
         .last = LINUX(6, 0), .shows_in_samples = true},
    [HL_ERRATUM_IBS_NEEDS_WHOLE_CPUS] =
        {"ibs-needs-whole-cpus", AMD,
         "before Linux 6.2, IBS samples whole CPUs and cannot follow a process",
         .last = LINUX(6, 1)},
    [HL_ERRATUM_IBS_NEAR_CACHE_AS_REMOTE] =
        {"ibs-near-cache-as-remote", AMD,
         "IBS calls another CCX's cache remote, and does not add that it is on this node",
         .first = LINUX(6, 1), .last = LINUX(6, 1), .cpus = from_zen_4, .shows_in_samples = true},

    [HL_ERRATUM_NO_ADDRESS_IS_ALL_ONES] = {"no-address-is-all-ones", POWER,
                                           "a sample without an address has one of all ones"},
    [HL_ERRATUM_UNMARKED_ADDRESS_IS_STALE] =
        {"unmarked-address-is-stale", POWER,
         "the address of an event that is not marked belongs to no particular instruction"},
    [HL_ERRATUM_RESERVED_TYPES_ARE_LOST] =
        {"reserved-types-are-lost", POWER,
         "the driver drops a marked instruction whose type the CPU gives as reserved"},
};

/* Several, when only the architecture is known. */
static unsigned vendors_of(const char *architecture, const char *cpuid)
{
    static const char *const x86[] = {"x86", "i386", "i686", NULL};
    static const char *const power[] = {"ppc", "powerpc", NULL};
    static const char *const amd[] = {"AuthenticAMD", "HygonGenuine", NULL};
    if (architecture && hl_starts_with_any(architecture, power))
        return POWER;
    if (cpuid && hl_starts_with(cpuid, "GenuineIntel"))
        return INTEL;
    if (cpuid && hl_starts_with_any(cpuid, amd))
        return AMD;
    return !cpuid && architecture && hl_starts_with_any(architecture, x86) ? INTEL | AMD : OTHER;
}

/* 0 when it is not known. */
static unsigned version_of(const char *release)
{
    struct hl_span rest = hl_span_of(release ? release : ""), first;
    uint64_t major, minor;
    if (!hl_span_split(&rest, '.', &first) || !hl_parse_unsigned(first, 10, &major) || !rest.text ||
        !hl_parse_unsigned((struct hl_span){rest.text, strspn(rest.text, "0123456789")}, 10,
                           &minor))
        return 0;
    return major <= UINT16_MAX && minor <= UINT16_MAX ? (unsigned)LINUX(major, minor) : 0;
}

static unsigned select_errata(unsigned vendors, unsigned version, bool only_known)
{
    unsigned set = 0;
    for (enum hl_erratum at = 0; at < HL_ERRATUM_COUNT; at++) {
        const struct erratum *erratum = &errata[at];
        bool in_range = version >= erratum->first && (!erratum->last || version <= erratum->last);
        bool applies = only_known ? in_range && (version != 0 || !erratum->last)
                                  : in_range || version == 0 || erratum->shows_in_samples;
        set |= (unsigned)(erratum->vendors & vendors && applies) << at;
    }
    return set;
}

unsigned hl_errata_of(const char *architecture, const char *cpuid, const char *release)
{
    /* Old pipes name no machine. Intel's errata are tied to events that only its driver has. */
    unsigned vendors = architecture || cpuid ? vendors_of(architecture, cpuid) : INTEL;
    return select_errata(vendors, version_of(release), false);
}

static unsigned errata_of_machine(struct hl_machine *machine, bool only_known)
{
    const struct hl_identity *identity = hl_machine_identity(machine);
    return select_errata(vendors_of(identity->architecture, identity->cpuid),
                         version_of(hl_machine_release(machine)), only_known);
}

unsigned hl_machine_errata(struct hl_machine *machine)
{
    return errata_of_machine(machine, false);
}

static bool matches_any(const char *const *patterns, const char *cpuid)
{
    while (*patterns && fnmatch(*patterns, cpuid, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

unsigned hl_machine_known_errata(struct hl_machine *machine)
{
    const char *cpuid = hl_machine_identity(machine)->cpuid;
    unsigned set = errata_of_machine(machine, true);
    for (enum hl_erratum at = 0; cpuid && at < HL_ERRATUM_COUNT; at++) {
        if (errata[at].cpus && !matches_any(errata[at].cpus, cpuid))
            set &= ~(1U << at);
    }
    return set;
}

const char *hl_erratum_name(enum hl_erratum erratum)
{
    return errata[erratum].name;
}

const char *hl_erratum_text(enum hl_erratum erratum)
{
    return errata[erratum].text;
}

static bool has_raw_code(const struct hl_perf_attr *attr)
{
    return attr->type == HL_TYPE_RAW || attr->type > HL_TYPE_BREAKPOINT;
}

bool hl_counts_retired_accesses(const struct hl_perf_attr *attr)
{
    uint8_t event = (uint8_t)attr->config;
    return has_raw_code(attr) && event >= 0xd0 && event <= 0xd4;
}

bool hl_is_marked_event(const struct hl_perf_attr *attr)
{
    return has_raw_code(attr) && attr->config & 1 << 8;
}

bool hl_counts_any_thread(const struct hl_perf_attr *attr)
{
    return has_raw_code(attr) && attr->config & 1 << 21;
}
