/* Hardware watchpoints: those of `-e mem:ADDRESS`, and those that `record --watch` moves about. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_watchpoint_source;
