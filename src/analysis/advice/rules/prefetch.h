/* Prefetch or batch scattered look-ups that miss the caches, unless each needs the one before. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_prefetch;
