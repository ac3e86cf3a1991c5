/* Gives source lines of the first recording their numbers in the second: they move with their
 * function. */
#pragma once

#include "analysis/diff/rows.h"

extern const struct hl_matching hl_line_matching;
