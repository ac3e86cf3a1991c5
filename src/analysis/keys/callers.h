/* The key for a sample's callers, and how other keys see a frame. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_callers_key;

/* The function's name, or else its binary's in brackets. */
const char *hl_frame_label(struct hl_resolver *resolver, const struct hl_place *place);

/* Makes `copy`, a copy of `access`, look to the keys as if it had been taken in that frame. */
void hl_stand_for_frame(struct hl_access *copy, struct hl_resolver *resolver,
                        const struct hl_access *access, uint32_t frame);
