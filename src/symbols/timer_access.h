/* Version 1 of timer samples did not store which instruction made the access. This finds it again.
 */
#pragma once

#include "sample/timer_access.h"
#include "symbols/symbols.h"

/*
 * `address` is the sample's, as hl_object_address gives it. False for a sample without an access,
 * without the code, and where what was stored fits several instructions. Any thread may call it.
 */
bool hl_object_access_before(struct hl_object *object, uint64_t address,
                             const struct hl_timer_access *access, uint64_t *access_address);
