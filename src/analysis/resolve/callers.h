/* Reads a sample's call chain: its changes of mode, and user frames that were recorded later. */
#pragma once

#include "analysis/resolve/resolver.h"

struct hl_frames HL_ARRAY_OF(struct hl_frame);

/* Appends the callers, nearest first, and sets `caller_count`. False when memory runs out. */
bool hl_resolve_callers(struct hl_resolver *resolver, struct hl_access *access,
                        const struct hl_words *chain, struct hl_frames *frames);
