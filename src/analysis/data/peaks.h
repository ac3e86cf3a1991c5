/*
 * The most bytes that a site had live at once. The recorder knows that for all call stacks with one
 * prefix. A site may have several, as in an unrolled loop: those that were in use together add up.
 */
#pragma once

#include "analysis/data/site_reading.h"

struct hl_peaks {
    struct hl_map prefixes;
};

struct hl_peaks hl_peaks_make(void);
void hl_peaks_free(struct hl_peaks *peaks);

/* `site` is an index into the map of struct hl_source_site. Both are false without memory. */
bool hl_peaks_add(struct hl_peaks *peaks, size_t site, const struct hl_site *recorded,
                  size_t last_frame);
bool hl_peaks_settle(const struct hl_peaks *peaks, const struct hl_map *sites);
