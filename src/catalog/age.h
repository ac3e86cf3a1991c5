/* Whether the imported tables are older than a CPU. */
#pragma once

#include "catalog/model.h"

#define HL_REIMPORT_REMEDY                                                                       \
    "run `scripts/import-catalog PATH/TO/hwlens` in hwlens's source folder, or `hwlens catalog " \
    "import` on a newer kernel's source tarball"

/*
 * What the model lacks for that reason, as words that follow "the imported tables", or NULL. It is
 * NULL too when nothing is imported.
 */
const char *hl_model_table_gap(const struct hl_model *model);

/* Warns of that, with the remedy. */
void hl_model_warn_of_old_tables(const struct hl_model *model, struct hl_warnings *warnings);
