/*
 * The pattern of each instruction's accesses. A sweep of cached data starts over many times between
 * two samples, so only the code shows it. The addresses correct the code where a loop is short.
 */
#pragma once

#include "analysis/footprint/trails.h"
#include "code/motion.h"

/* `own` is the instruction's trail, and `whole` that of all accesses to the data. */
enum hl_pattern hl_pattern_of(struct hl_motion motion, const struct hl_trail *own,
                              const struct hl_trail *whole, unsigned line_shift);

/*
 * For samples that only name their object: whether they hold the next address of a chase, which is
 * as good as any, or only the start of an array.
 */
bool hl_holds_next_address(struct hl_motion motion, const struct hl_trail *own);
