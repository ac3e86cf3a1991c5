/* Say so when no change to the data can gain much. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_computing;
