/* The many spellings of the generic cache events: L1-dcache-load-misses, l1d-read-miss, LLC. */
#pragma once

#include "base/text.h"

bool hl_parse_cache_event(struct hl_span name, uint64_t *config);
