/* Swap two loops that walk a matrix against its order in memory. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_interchange;
