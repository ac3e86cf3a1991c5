/* A histogram of the latencies at each level. */
#pragma once

#include "analysis/collect/levels.h"
#include "base/table.h"

/* "latency" is the lower bound of a bucket. `levels` may be NULL. */
struct hl_table *hl_latency_table(const struct hl_session *session, const struct hl_levels *levels);
