/* Keys for what the hardware said about an access. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_op_key, hl_mem_key, hl_level_key, hl_locality_key, hl_snoop_key,
    hl_tlb_key, hl_locked_key, hl_blocked_key, hl_region_key, hl_latency_key,
    hl_instruction_latency_key, hl_retire_latency_key, hl_stage_cycles_key, hl_issue_latency_key,
    hl_translation_latency_key;
