/*
 * Groups each event's samples by a list of keys. Where a scan has several groupings by code and
 * data, samples are grouped just once, by instruction and data, and those are made from the rows.
 * A grouping is complete when the first pass has ended.
 */
#pragma once

#include "analysis/collect/rows.h"

const struct hl_grouping *hl_collect_grouping(struct hl_scan *scan, struct hl_key_list keys,
                                              unsigned extra_sums);
