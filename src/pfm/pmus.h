/* Makes the list of PMUs, and chooses those that are in use. */
#pragma once

#include "pfm/state.h"

/* The catalog and the machine must be open. False when memory runs out. */
bool hl_pfm_list_pmus(struct hl_pfm_library *library);

/* By the host and the environment. */
void hl_pfm_choose_pmus(struct hl_pfm_library *library);

/* In any letter case. NULL when there is none. */
const struct hl_pfm_pmu *hl_pfm_find_pmu(const struct hl_pfm_library *library, struct hl_span name);
