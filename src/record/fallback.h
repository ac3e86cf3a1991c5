/* Finds the best source of samples that this machine and this user are allowed. */
#pragma once

#include "record/streams.h"

/*
 * Chooses and, unless `streams` is NULL, opens. Each step down is among the choice's notices.
 * Free both whatever happens.
 */
bool hl_open_best_source(struct hl_choice *choice, struct hl_streams *streams,
                         const struct hl_sampling_request *request, struct hl_error *error);
