/*
 * Finds an instruction boundary in code whose functions are not listed anywhere. One of any 15
 * bytes in a row starts an instruction, and decoders that start at different bytes soon fall into
 * step. So a place that all of them pass on their way to a known instruction is a boundary too,
 * unless data lies in between.
 */
#pragma once

#include "code/architecture.h"

enum { HL_BOUNDARY_REACH = 256 };

/*
 * `bytes` are the `size` bytes, at most HL_BOUNDARY_REACH, before the known instruction. Gives the
 * offset of an earlier one; or `size` if none is certain. `is_first` says that no code precedes.
 */
size_t hl_find_boundary(const struct hl_architecture *architecture, const uint8_t *bytes,
                        size_t size, bool is_first);
