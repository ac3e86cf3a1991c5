/* Scales steps that come from a part of the samples up to their owners' exact costs. */
#pragma once

#include "analysis/page/step.h"

/* In both, an owner's steps lie together. */
void hl_extrapolate_code_steps(struct hl_step_array *steps);

/* Both groupings are by data: of all samples, and of that part. False when memory runs out. */
bool hl_extrapolate_data_steps(struct hl_step_array *steps, const struct hl_grouping *all,
                               const struct hl_grouping *chosen);
