/* What changed between two sets of saved counts, as a percentage of the first. */
#pragma once

#include "base/table.h"
#include "import/counts/job.h"

/* Runs both jobs, whose sinks it sets. The caller frees them. */
struct hl_table *hl_compare_counts(struct hl_saved_job *before, struct hl_saved_job *after,
                                   size_t top, double *largest_change, struct hl_error *error);
