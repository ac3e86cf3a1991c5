/*
 * Splits samples by how densely their neighbourhood was hit. That sets the hot part of skewed data
 * apart from the cold, and one phase's data from another's.
 */
#pragma once

#include "analysis/footprint/sample.h"

enum { HL_MOST_TIERS = 12, HL_NO_TIER = HL_MOST_TIERS, HL_FEWEST_SAMPLES = 12 };

/*
 * Gives each sample a tier, from 0 for the densest, or HL_NO_TIER where too few are like it.
 * Addresses within a region of 2^shift bytes count as one. `room` holds two words for each sample.
 */
void hl_split_into_tiers(struct hl_sample_span samples, unsigned shift, uint64_t *room,
                         uint8_t *tiers);
