/*
 * The addresses of a sample's callers, however they were recorded: as a call chain, whose user part
 * may have come later; as a copy of the stack; or as an LBR call stack.
 */
#pragma once

#include "analysis/callers/unwinder.h"

struct hl_caller {
    uint64_t address;
    const struct hl_space *space; /* NULL for a guest or hypervisor */
    bool is_return_address;       /* else it is that of the call, or of what was interrupted */
};

/* Zeroed is empty. */
struct hl_chain {
    HL_ARRAY(struct hl_caller) callers; /* nearest first, without the sample's own address */
    bool is_cut_short;
    bool starts_late; /* so the first callers may be the sample's own function, or what it called */
};

/* Replaces what the chain held. False when memory runs out. */
bool hl_read_chain(struct hl_chain *chain, struct hl_recorded_unwinder *unwinder,
                   const struct hl_access *access, const struct hl_sample_layout *layout,
                   const struct hl_sample *sample);
