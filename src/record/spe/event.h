/* The events with which Arm SPE is sampled, within the rules of its driver. */
#pragma once

#include "record/chosen.h"

/* For the encoder: the loads and stores that the request asks for. NULL when memory runs out. */
const char *hl_spe_event_text(const struct hl_pmu *pmu, const struct hl_sampling_request *request,
                              struct hl_arena *arena, struct hl_warnings *notices);

/* Finishes an event of an SPE PMU, whether it is ours or the user's. */
void hl_adapt_to_spe(struct hl_chosen_event *event, const struct hl_sampling_request *request,
                     struct hl_warnings *notices);
