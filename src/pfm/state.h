/*
 * The state behind libpfm4's interface, which has no handle to keep it in. It changes only in
 * pfm_initialize and pfm_terminate, and under a lock when events or tracepoints are first needed.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/names.h"
#include "catalog/libpfm.h"
#include "catalog/model.h"
#include "machine/machine.h"
#include "pfm/families.h"

/* An event's index is its PMU's number, then its place in that PMU. */
#define HL_INDEX_SHIFT 21
/* Added to the place of an event in an hl_pfm_table, where the PMU has libpfm4's table too. */
#define HL_BESIDE_IMPORTED (1U << 20)
#define HL_PFM_ALL_LEVELS (PFM_PLM0 | PFM_PLM1 | PFM_PLM2 | PFM_PLM3 | PFM_PLMH)

struct hl_pfm_table;

struct hl_pfm_pmu {
    const struct hl_family *family; /* NULL for one that is imported, at the same index */
    const char *name;
    const char *architecture;
    uint16_t number;
    uint16_t table_number; /* which instances may share */
    uint8_t type;
    bool is_hosts;   /* this CPU has it */
    bool is_standby; /* but another of its PMUs comes first, so it needs its prefix */
    bool listed;     /* the functions that describe PMUs and events know it */
    bool active;     /* names are looked up in it */
    bool answers;    /* to its prefix */
};

struct hl_pfm_library {
    struct hl_catalog *catalog;
    struct hl_machine *machine;
    unsigned core_levels; /* that the active core PMU can tell apart */
    struct hl_model host;
    struct hl_family newer_core; /* the host's, if libpfm4 4.13 has no number for it */

    HL_ARRAY(struct hl_pfm_pmu) pmus; /* the imported ones, then those of the families */
    size_t imported_count;
    struct hl_names names; /* of the others, in their order */
    unsigned number_limit;
    uint16_t by_number[HL_LIBPFM_NUMBER_LIMIT]; /* one more than the index */
    HL_ARRAY(const struct hl_pfm_pmu *) active;

    pthread_mutex_t table_lock;
    struct hl_pfm_table *_Atomic *tables; /* by `table_number` */
};

/* What the catalog knows by a PMU's name. */
bool hl_pfm_meaning(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                    struct hl_model *model, struct hl_libpfm_name *meaning);

/* False for a PMU of the families. */
static inline bool hl_pfm_imported(const struct hl_pfm_library *library,
                                   const struct hl_pfm_pmu *pmu, struct hl_libpfm_pmu *imported)
{
    return !pmu->family &&
           hl_libpfm_pmu(library->catalog, (size_t)(pmu - library->pmus.items), imported);
}

/* The kernel's description of a PMU, or NULL when the machine lacks it or the table has no name. */
const struct hl_pmu *hl_pfm_kernel_pmu(const struct hl_pfm_library *library,
                                       const struct hl_pfm_pmu *pmu);

/* The same for one instance of a unit, from 0. */
const struct hl_pmu *hl_pfm_kernel_unit(const struct hl_pfm_library *library, const char *name,
                                        int instance);
