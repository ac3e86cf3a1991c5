/*
 * Address against time. Address space is nearly empty, so a first pass finds the pages that were
 * hit, and bands share those out. The second fills in the cells.
 */
#pragma once

#include "analysis/scan/scan.h"
#include "base/table.h"

const struct hl_heat *hl_collect_heat(struct hl_scan *scan);

/* The bands of addresses, which all events share, and the intervals of time as facts. */
struct hl_table *hl_heat_bands_table(const struct hl_heat *heat);

/* The cells that have a cost, as shares of the event's. */
struct hl_table *hl_heat_cells_table(const struct hl_heat *heat, size_t event);
