/* IBS registers as text, byte for byte as perf 7.3.8 prints them. */
#pragma once

#include "base/buffer.h"
#include "sample/ibs.h"

/* Appends a line for each register that is present and means something. */
void hl_ibs_add_lines(struct hl_buffer *out, const struct hl_ibs_cpu *cpu,
                      const struct hl_ibs_sample *sample);

/* Appends one register's line, whatever the others say about it. */
void hl_ibs_add_line(struct hl_buffer *out, const struct hl_ibs_cpu *cpu,
                     const struct hl_ibs_sample *sample, enum hl_ibs_register which);
