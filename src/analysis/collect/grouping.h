/*
 * Groups each event's samples by a list of keys. Where a scan has several groupings by code alone,
 * or by data alone, samples are grouped just once, and those are made from the rows. Code and data
 * are kept apart, since their pairs can be millions. A grouping is complete after the first pass.
 */
#pragma once

#include "analysis/collect/rows.h"

const struct hl_grouping *hl_collect_grouping(struct hl_scan *scan, struct hl_key_list keys,
                                              unsigned extra_sums);
