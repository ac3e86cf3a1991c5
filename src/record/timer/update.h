/*
 * Recognises a load that begins an update in place. Unoptimised code works the address out afresh
 * for the store, so addresses are compared by how they were computed, not by their registers.
 */
#pragma once

#include "record/timer/rewind.h"

/* Whether the next few instructions, without a branch, store to what the access loaded. */
bool hl_is_stored_back(const struct hl_function *function, const struct hl_rewind *rewind);
