/* The text screen of `doctor`. */
#pragma once

#include "base/table.h"
#include "print/output.h"

void hl_render_examination(struct hl_output *output, const struct hl_table *table, size_t top);
