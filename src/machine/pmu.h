/* The PMUs that the kernel lists under bus/event_source/devices in sysfs. */
#pragma once

#include "machine/cpu_list.h"
#include "machine/machine.h"

struct hl_pmu {
    const char *name;
    uint32_t type;
    bool is_core;   /* a CPU's own counters: cpu, cpu_atom, armv8_pmuv3_0, cpum_cf */
    bool is_uncore; /* has a cpumask: it counts for a whole unit, never for a task */
    /* Core: the CPUs that have it. Uncore: one CPU for each unit. Empty means every CPU. */
    struct hl_cpu_list cpus;
    const char *identifier; /* of a system PMU; NULL for most */
};

/* Where a term's value goes. Its bits fill those of `mask`, from the lowest up. */
struct hl_pmu_format {
    const char *name;
    unsigned word; /* see hl_perf_attr_config */
    uint64_t mask;
};

struct hl_pmu_alias {
    const char *name;
    const char *terms; /* "event=0xcd,umask=0x1,ldlat=3" */
    const char *unit;  /* NULL for none */
    double scale;      /* 1 for none */
    bool per_package;  /* every CPU of a package reads the same counter */
    bool snapshot;     /* a level rather than a running total */
};

struct hl_pmu_capability {
    const char *name;
    const char *value;
};

struct hl_pmu_formats HL_ARRAY_OF(struct hl_pmu_format);
struct hl_pmu_aliases HL_ARRAY_OF(struct hl_pmu_alias);
struct hl_pmu_capabilities HL_ARRAY_OF(struct hl_pmu_capability);

/* Lists are never NULL, and are in natural order of their names. */

/* Cheapest first: the names take one look at a folder, whereas each PMU takes several files. */
const struct hl_string_list *hl_machine_pmu_names(struct hl_machine *machine);
const struct hl_pmu *hl_machine_pmu(struct hl_machine *machine, struct hl_span name);
const struct hl_pmu_list *hl_machine_core_pmus(struct hl_machine *machine); /* several: hybrid */
const struct hl_pmu_list *hl_machine_pmus(struct hl_machine *machine);
const struct hl_pmu *hl_machine_pmu_of_type(struct hl_machine *machine, uint32_t type);

/* These take only PMUs that a machine gave out. */
const struct hl_pmu_formats *hl_pmu_formats(const struct hl_pmu *pmu);
const struct hl_pmu_aliases *hl_pmu_aliases(const struct hl_pmu *pmu);
const struct hl_pmu_capabilities *hl_pmu_capabilities(const struct hl_pmu *pmu);

/* NULL when there is none. An alias is found in any letter case. */
const struct hl_pmu_format *hl_pmu_format(const struct hl_pmu *pmu, struct hl_span name);
const struct hl_pmu_alias *hl_pmu_alias(const struct hl_pmu *pmu, struct hl_span name);
const char *hl_pmu_capability(const struct hl_pmu *pmu, const char *name);

/* Reads "config1:0-7,32-35" into `word` and `mask`. */
bool hl_pmu_format_parse(struct hl_pmu_format *format, struct hl_span text);
