/*
 * Where two paths join, a timer charges every sample to the access that falls through, even for a
 * thread that came by the jump. That would show the thread on bytes that it never touches, and so
 * would a watchpoint that is wider than the access.
 */
#pragma once

#include "analysis/sharing/uses.h"

/* Removes such uses of one line, where the other samples contradict them. Returns how many stay. */
size_t hl_drop_misattributed_uses(const struct hl_use **uses, size_t count);
