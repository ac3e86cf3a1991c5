/* Finds the source of each recorded event. */
#pragma once

#include "analysis/source/source.h"

struct hl_measure hl_measure_of(const struct hl_recording *recording, uint32_t event);

/* "code", "accesses", "time" or "page-faults". */
const char *hl_measure_name(enum hl_measure_kind kind);
