/* Tells functions of one name apart, by as little as it takes, so that a rebuild changes none. */
#pragma once

#include "analysis/diff/rows.h"

extern const struct hl_matching hl_function_matching;
