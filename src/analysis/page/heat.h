/*
 * Address against time. Address space is nearly empty, so a first pass finds the pages that were
 * hit, and bands share those out. The second fills in the cells.
 */
#pragma once

#include "analysis/scan/scan.h"
#include "base/table.h"

const struct hl_heat *hl_collect_heat(struct hl_scan *scan);

/* A row for each event, whose "cells" are bands of addresses by stretches of time. */
struct hl_table *hl_heat_table(const struct hl_heat *heat);
