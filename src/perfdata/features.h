/*
 * What a recording says about the machine and the run. Any of it may be missing: text is then
 * NULL, a list empty and a number 0. A zeroed struct knows nothing.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "sample/record.h"

#define HL_NOT_RECORDED (-1)

enum { HL_RECORDED_BUILD_ID_SIZE = 20, HL_RECORDED_CPU_LIMIT = 1 << 16 };

struct hl_setting {
    const char *name;
    const char *value;
};

struct hl_setting_list HL_ARRAY_OF(struct hl_setting);

struct hl_recorded_pmu {
    const char *name;
    bool has_type;
    uint32_t type;
    const char *cpus; /* of a hybrid core PMU: "0-15" */
    struct hl_setting_list capabilities;
};

struct hl_recorded_cpu {
    int32_t core, die, socket, node; /* each may be HL_NOT_RECORDED */
};

struct hl_recorded_node {
    uint32_t number;
    uint64_t total_kib, free_kib;
    const char *cpus; /* empty for a node of memory alone */
};

/* Physical addresses from `start` up to `end`. */
struct hl_recorded_memory {
    uint64_t start, end;
    uint32_t node;
};

struct hl_recorded_cache {
    uint32_t level, line_size, sets, ways;
    const char *type, *size, *cpus; /* as in sysfs: "Data", "32K", "0,64" */
};

struct hl_recorded_build_id {
    const char *path; /* or a name such as "[kernel.kallsyms]" */
    enum hl_cpu_mode mode;
    uint32_t machine_pid; /* UINT32_MAX for the host */
    uint8_t bytes[HL_RECORDED_BUILD_ID_SIZE];
    uint8_t size;
    bool padded; /* an old recorder stored no size, so a shorter ID ends in zeros */
};

struct hl_features {
    const char *hostname, *os_release, *recorder_version;
    const char *architecture; /* as uname gives it */
    const char *cpu_description, *cpuid;
    uint32_t elf_machine, elf_flags; /* EM_...; derived from `architecture` if not stored */
    uint32_t cpus_available, cpus_online;
    uint32_t line_size; /* derived from `caches` if not stored */
    uint64_t total_memory_kib;
    uint64_t first_sample_time, last_sample_time;
    uint64_t memory_block_size;
    bool has_branch_stacks, has_aux_trace, is_stat;

    /* One moment on the wall clock and on the samples' clock, in nanoseconds. */
    uint32_t clock_id;
    uint64_t wall_time, clock_time;

    struct hl_string_list command_line;
    HL_ARRAY(struct hl_recorded_pmu) pmus;
    HL_ARRAY(struct hl_recorded_cpu) cpus; /* by CPU number */
    HL_ARRAY(struct hl_recorded_node) nodes;
    HL_ARRAY(struct hl_recorded_memory) memory; /* in address order */
    HL_ARRAY(struct hl_recorded_cache) caches;
    HL_ARRAY(struct hl_recorded_build_id) build_ids; /* those in MMAP2 records are not here */
    struct hl_setting_list properties;               /* see perfdata/extension.h */
    struct hl_arena arena;
};

/* Each returns NULL if the recording does not say. */
const struct hl_recorded_pmu *hl_features_pmu_named(const struct hl_features *features,
                                                    const char *name);
const struct hl_recorded_pmu *hl_features_pmu_of_type(const struct hl_features *features,
                                                      uint32_t type);
const char *hl_features_property(const struct hl_features *features, const char *name);

/* A set of machine/errata.h. */
unsigned hl_features_errata(const struct hl_features *features);

/* Each gives HL_NOT_RECORDED if the recording does not say. */
struct hl_recorded_cpu hl_features_cpu(const struct hl_features *features, uint32_t cpu);
int32_t hl_features_node_of_address(const struct hl_features *features, uint64_t physical);

/* For building. These copy their text, and return NULL or false when memory runs out. */
struct hl_recorded_pmu *hl_features_add_pmu(struct hl_features *features, const char *name);
bool hl_features_add_setting(struct hl_features *features, struct hl_setting_list *list,
                             const char *name, const char *value);
bool hl_features_add_build_id(struct hl_features *features,
                              const struct hl_recorded_build_id *build_id);
bool hl_features_reserve_cpus(struct hl_features *features, size_t count);

void hl_features_free(struct hl_features *features);
