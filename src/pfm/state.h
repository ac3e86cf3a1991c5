/*
 * The state behind libpfm4's interface, which has no handle to keep it in. It changes only in
 * pfm_initialize and pfm_terminate, and under a lock when a family's events are first needed.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/names.h"
#include "catalog/model.h"
#include "machine/machine.h"
#include "pfm/families.h"

/* An event's index is its PMU's number, then its place in that PMU. */
#define HL_INDEX_SHIFT 21
#define HL_PFM_ALL_LEVELS (PFM_PLM0 | PFM_PLM1 | PFM_PLM2 | PFM_PLM3 | PFM_PLMH)

struct hl_pfm_table;

struct hl_pfm_pmu {
    const struct hl_family *family;
    pfm_pmu_t number;
    struct hl_span name; /* terminated */
    bool listed;         /* the functions that describe PMUs and events know it */
    bool active;         /* names are looked up in it */
};

struct hl_pfm_library {
    struct hl_catalog *catalog;
    struct hl_machine *machine;
    bool encodes_inactive;
    unsigned core_levels; /* that the active core PMU can tell apart */
    struct hl_model host;
    struct hl_family newer_core; /* the host's, if libpfm4 4.13 has no number for it */

    HL_ARRAY(struct hl_pfm_pmu) pmus; /* in the order of the families */
    struct hl_names names;            /* numbered like `pmus` */
    struct hl_pfm_pmu *by_number[PFM_PMU_MAX];
    HL_ARRAY(const struct hl_pfm_pmu *) active;

    pthread_mutex_t table_lock;
    struct hl_pfm_table *_Atomic *tables; /* by the number of a family's first PMU */
};

/* What the catalog knows by a PMU's name. */
bool hl_pfm_meaning(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                    struct hl_model *model, struct hl_libpfm_name *meaning);
