/* What IBS registers say about an access: what the kernel would derive, and the socket too. */
#pragma once

#include "sample/data_source_level.h"
#include "sample/ibs.h"

/* A value that is not valid is 0. A fetch has only an ip. */
struct hl_ibs_access {
    uint64_t data_source;
    enum hl_locality locality;
    uint64_t ip;
    uint64_t address;
    uint64_t physical_address;
    uint32_t latency;       /* cycles; measured only for loads that missed L1 */
    uint16_t tag_to_retire; /* cycles; the kernel's instruction latency, for the same loads */
    uint8_t size;           /* bytes */
    bool has_ip;
    bool has_address;
    bool has_physical_address;
};

struct hl_ibs_access hl_ibs_access(const struct hl_ibs_cpu *cpu,
                                   const struct hl_ibs_sample *sample);
