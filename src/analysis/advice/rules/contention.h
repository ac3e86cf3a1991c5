/* Point to `sharing` where threads take cache lines from each other. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_contention;
