/* Takes the registers out of the raw data of an IBS sample. */
#pragma once

#include "sample/ibs.h"

/*
 * Reads a sample's raw data, which starts after its size. False when it is too short, or when the
 * control register does not say both "enabled" and "valid".
 */
bool hl_ibs_read(enum hl_ibs_unit unit, struct hl_cursor raw, struct hl_ibs_sample *sample);
