/* Replace linked nodes, where each step waits for the one before, by something flatter. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_flatten;
