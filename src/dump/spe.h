/* The records of an Arm SPE trace, with their packets. */
#pragma once

#include "perfdata/spe/piece.h"

/*
 * Appends up to `limit` rows for the piece that the reader has sought, which starts at `position`,
 * and returns their number. A stretch of damage is a row too.
 */
uint64_t hl_dump_spe(struct hl_buffer *out, bool json, struct hl_spe_reader *reader,
                     uint64_t position, uint64_t limit);
