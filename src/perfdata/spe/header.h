/* The records that say how to read SPE packets: AUXTRACE_INFO and TIME_CONV. */
#pragma once

#include "perfdata/spe/trace.h"

/* The CPU with that number, which is added if it is new. NULL when memory runs out. */
struct hl_spe_cpu *hl_spe_add_cpu(struct hl_spe_trace *trace, uint32_t number);

enum hl_spe_header_outcome { HL_SPE_HEADER_READ, HL_SPE_HEADER_DAMAGED, HL_SPE_HEADER_NO_MEMORY };

/* `cpuid` is the recording's, or NULL. What comes before any damage is kept. */
enum hl_spe_header_outcome hl_spe_read_header(struct hl_spe_trace *trace,
                                              const struct hl_record *record, const char *cpuid);

/* A damaged record changes nothing. */
void hl_read_tick_conversion(struct hl_tick_conversion *clock, const struct hl_record *record);
