/* A line that fits the nearest cache is still slow if another CPU keeps taking it away. */
#pragma once

#include "analysis/footprint/sample.h"

/*
 * Sets `is_contended` on the samples of written lines that often pass from a thread to another on
 * another CPU. `sample_time` is that of hl_estimate_input. False when memory runs out.
 */
bool hl_mark_contended(struct hl_data_sample *samples, size_t count, unsigned line_shift,
                       double sample_time);
