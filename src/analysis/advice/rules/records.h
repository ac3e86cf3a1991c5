/* Reorder, split or align a record, so that a visit to one touches fewer cache lines. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_records;
