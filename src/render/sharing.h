/* The text screen of `sharing`: a paragraph and a small table for each line. */
#pragma once

#include "analysis/sharing/sharing.h"
#include "print/output.h"

void hl_render_sharing(struct hl_output *output, const struct hl_sharing *sharing);
