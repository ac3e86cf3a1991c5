/* AMD IBS, recorded with its raw registers. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_ibs_source;

/* False unless the access is this source's, and its registers are whole. */
bool hl_ibs_registers_of(const struct hl_measure *measure, const struct hl_access *access,
                         bool swapped, struct hl_ibs_sample *registers);
