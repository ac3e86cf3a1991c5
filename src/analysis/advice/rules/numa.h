/* Place data on the node that uses it. Only hardware samples tell where it came from. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_numa;
