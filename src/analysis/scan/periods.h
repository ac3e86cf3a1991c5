/*
 * By frequency, the kernel gives every busy thread the same number of samples, each with its own
 * period. A latency then stands for more or fewer accesses, and plain sums rank them wrongly.
 */
#pragma once

#include "analysis/session/session.h"

/* Whether periods would move a share by several points. It reads a bounded part of the samples. */
bool hl_periods_differ(const struct hl_session *session);
