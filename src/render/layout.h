/* The text screen of `hwlens layout`. */
#pragma once

#include "analysis/layout/layout.h"
#include "print/output.h"

void hl_render_layouts(struct hl_output *output, const struct hl_layouts *layouts);
