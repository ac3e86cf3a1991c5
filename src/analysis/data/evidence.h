/* The words for what a type rests on, or for why there is none. */
#pragma once

#include "analysis/access.h"

const char *hl_evidence_name(enum hl_type_evidence evidence);
