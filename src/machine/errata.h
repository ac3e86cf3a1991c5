/*
 * Where the kernel's drivers do something other than perf_event_open(2) suggests, by CPU and
 * kernel. Code that works around one asks here. How each vendor spells a data source is in
 * sample/data_source_level.c.
 */
#pragma once

#include "machine/machine.h"

enum hl_erratum {
    HL_ERRATUM_PMU_WITHOUT_CPUS,
    HL_ERRATUM_PARANOID_NEEDS_ADMIN,

    HL_ERRATUM_ANY_THREAD_IS_PRIVILEGED,
    HL_ERRATUM_PEBS_SOURCE_BY_CODE,
    HL_ERRATUM_STORE_AS_LOAD,
    HL_ERRATUM_PEBS_COLLISIONS,
    HL_ERRATUM_CLOCK_STOPS_LARGE_PEBS,
    HL_ERRATUM_LATE_CALL_CHAIN,

    HL_ERRATUM_IBS_ONLY_RAW,
    HL_ERRATUM_IBS_NEEDS_WHOLE_CPUS,
    HL_ERRATUM_IBS_NEAR_CACHE_AS_REMOTE,

    HL_ERRATUM_NO_ADDRESS_IS_ALL_ONES,
    HL_ERRATUM_UNMARKED_ADDRESS_IS_STALE,
    HL_ERRATUM_RESERVED_TYPES_ARE_LOST,

    HL_ERRATUM_COUNT,
};

/* A set has a bit for each. */
#define HL_ERRATUM(name) (1U << HL_ERRATUM_##name)

/*
 * Those to work around. Each text may be NULL: `architecture` as uname or hl_identity has it,
 * `cpuid` in the form of the tables or of a recording, and `release` as in "6.1.0-18-amd64".
 */
unsigned hl_errata_of(const char *architecture, const char *cpuid, const char *release);
unsigned hl_machine_errata(struct hl_machine *machine);

/* Those that the machine's release and CPU are known to have, to tell the user of. */
unsigned hl_machine_known_errata(struct hl_machine *machine);

/* "store-as-load"; and a clause that says what the kernel does. */
const char *hl_erratum_name(enum hl_erratum erratum);
const char *hl_erratum_text(enum hl_erratum erratum);

/* The event of HL_ERRATUM_STORE_AS_LOAD. */
enum { HL_SMALL_CORE_STORES = 0x06d0 };

/* Under HL_ERRATUM_PEBS_SOURCE_BY_CODE: MEM_INST_RETIRED, MEM_LOAD_RETIRED and their like. */
bool hl_counts_retired_accesses(const struct hl_perf_attr *attr);

/* Under HL_ERRATUM_UNMARKED_ADDRESS_IS_STALE: whether a POWER event follows one instruction. */
bool hl_is_marked_event(const struct hl_perf_attr *attr);

/* Under HL_ERRATUM_ANY_THREAD_IS_PRIVILEGED, for an event of a core PMU. */
bool hl_counts_any_thread(const struct hl_perf_attr *attr);
