/* Use huge pages where accesses outrun the TLB, or where a large block is faulted in. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_huge_pages;
