/* The time that page faults took, for each data object and each value of the key `data`. */
#pragma once

#include "analysis/scan/scan.h"

struct hl_fault_cost {
    uint64_t samples, weight;
    bool is_estimated;
};

struct hl_fault_costs {
    struct hl_collector collector;
    struct hl_map costs; /* private */
};

/* Only a timer's samples tell it, so it reads no others. */
const struct hl_fault_costs *hl_collect_fault_costs(struct hl_scan *scan);

/* `data` is an hl_data_object or an hl_data_identity. */
struct hl_fault_cost hl_fault_cost_of(const struct hl_fault_costs *faults, size_t event,
                                      const void *data);
