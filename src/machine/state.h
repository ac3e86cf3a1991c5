/* The inside of a machine, shared by the files of this module alone. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/warnings.h"
#include "machine/facts.h"
#include "machine/system.h"

struct hl_machine {
    const struct hl_system *system;
    void *system_context;
    const struct hl_open_observer *observer;
    const char *roots[HL_ROOT_COUNT];
    bool is_host;
    bool has_host_procfs;

    pthread_mutex_t lock; /* recursive; held while anything below is filled in */
    struct hl_arena arena;
    struct hl_warnings warnings;
    bool out_of_memory;

    struct hl_string_list pmu_names;
    struct hl_pmu_entry *pmu_entries;              /* one for each name */
    void (*free_pmus)(struct hl_machine *machine); /* set with the entries, which are opaque */
    struct hl_pmu_list pmus;
    struct hl_pmu_list core_pmus;
    struct hl_identity identity;
    const char *release;
    struct hl_cpu_list online_cpus;
    struct hl_topology topology;
    struct hl_policy policy;

    struct {
        atomic_bool pmu_names, pmus, core_pmus, identity, online_cpus, topology, policy, tracefs;
        atomic_bool release;
    } loaded;
};

/*
 * if (hl_machine_begin_loading(machine, &flag)) { ...; hl_machine_end_loading(machine, &flag); }
 * runs its body once, under the lock. Afterwards it costs one load.
 */
bool hl_machine_begin_loading(struct hl_machine *machine, atomic_bool *loaded);
void hl_machine_end_loading(struct hl_machine *machine, atomic_bool *loaded);

/* While loading: notes a failed allocation for hl_machine_check, and returns `allocated`. */
bool hl_machine_allocated(struct hl_machine *machine, bool allocated);

/* While loading: a string that lives as long as the machine, or NULL. */
const char *hl_machine_keep(struct hl_machine *machine, const char *format, ...) HL_PRINTF(2, 3);
