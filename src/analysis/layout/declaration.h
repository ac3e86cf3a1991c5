/* Writes a packing as a declaration in the type's own language, with each offset in a comment. */
#pragma once

#include "analysis/layout/packing.h"
#include "base/buffer.h"
#include "symbols/record_source.h"

enum hl_declared_part { HL_DECLARE_WHOLE, HL_DECLARE_HOT_PART, HL_DECLARE_COLD_PART };

void hl_declaration_add(struct hl_buffer *out, const struct hl_record_source *source,
                        const struct hl_packing *packing, enum hl_declared_part part);
