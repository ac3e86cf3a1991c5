/* Events whose standard fields tell all: PEBS, POWER's marked events, and those without memory. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_standard_source;
