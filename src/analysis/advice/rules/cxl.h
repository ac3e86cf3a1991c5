/* Bring near, first, the objects that cost most for each byte in CXL or persistent memory. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_cxl;
