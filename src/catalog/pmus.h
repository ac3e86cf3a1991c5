/* A model's PMUs and their fields, which stand in for sysfs when the CPU is not present. */
#pragma once

#include "catalog/model.h"

/* Counts from 0; false past the last. A name may come twice, and then the first holds. */
bool hl_model_pmu(const struct hl_model *model, size_t index, struct hl_catalog_pmu *pmu);

/* By the kernel's name, with or without an instance. "" finds the first core PMU. */
bool hl_model_find_pmu(const struct hl_model *model, struct hl_span name,
                       struct hl_catalog_pmu *pmu);

bool hl_catalog_pmu_field(const struct hl_catalog_pmu *pmu, size_t index,
                          struct hl_catalog_field *field);
bool hl_catalog_pmu_find_field(const struct hl_catalog_pmu *pmu, struct hl_span name,
                               struct hl_catalog_field *field);

/*
 * Whether the kernel's PMU is one that a table means by `table_name`: uncore_imc means
 * uncore_imc_3, and hisi_sccl,ddrc means hisi_sccl1_ddrc0.
 */
bool hl_pmu_name_matches(const char *table_name, struct hl_span kernel_name);

/* Whether a PMU's `identifier` file satisfies an entry's `compat`. */
bool hl_compat_matches(const char *compat, const char *identifier);
