/* Where events are counted, and into which rows the counts of those places are added. */
#pragma once

#include "machine/cpu_list.h"
#include "machine/machine.h"

enum hl_breakdown {
    HL_BREAKDOWN_NONE,
    HL_BREAKDOWN_CPU,
    HL_BREAKDOWN_CORE,
    HL_BREAKDOWN_DIE,
    HL_BREAKDOWN_SOCKET,
    HL_BREAKDOWN_NODE,
    HL_BREAKDOWN_THREAD,
};

/* What one set of rows stands for. */
struct hl_scope {
    const char *label;  /* "CPU3", "S0-D0-C1", "N0", "comm-1234"; NULL for everything */
    const char *cgroup; /* or NULL */
};

struct hl_count_site {
    struct hl_attachment attachment;
    size_t scope;
};

struct hl_count_sites HL_ARRAY_OF(struct hl_count_site);

/* Set the first four members, zero the rest, and then add threads or CPUs, but not both. */
struct hl_target {
    enum hl_breakdown breakdown;
    bool inherit;         /* count the threads and processes that the threads go on to start */
    bool starts_on_exec;  /* rather than with hl_counters_start */
    bool reports_threads; /* see thread_counts.h */

    struct hl_count_sites sites;
    HL_ARRAY(struct hl_scope) scopes;
    HL_ARRAY(int) cgroup_descriptors;
    struct hl_arena arena;
};

/* Thread 0 is the one that opens the counters. */
bool hl_target_add_thread(struct hl_target *target, struct hl_machine *machine, pid_t thread,
                          struct hl_error *error);

/* Whatever runs on these CPUs, or only the tasks of `cgroup` if that is not NULL. */
bool hl_target_add_cpus(struct hl_target *target, struct hl_machine *machine,
                        const struct hl_cpu_list *cpus, const char *cgroup, struct hl_error *error);

static inline bool hl_target_is_cpus(const struct hl_target *target)
{
    return target->sites.count > 0 && target->sites.items[0].attachment.cpu >= 0;
}

/* Where to open an event that is confined to `cpus` (empty: to none). False without memory. */
bool hl_target_sites(const struct hl_target *target, const struct hl_cpu_list *cpus,
                     struct hl_count_sites *sites);

void hl_target_free(struct hl_target *target);
