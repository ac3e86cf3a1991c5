/* Page faults, which show the first touch of a page. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_fault_source;
