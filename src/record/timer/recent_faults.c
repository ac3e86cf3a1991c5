#include "record/timer/recent_faults.h"

#include "base/map.h"

/* Long enough to find each of a few instructions that fault in turn. */
enum { MEMORY_NS = 10000000 };

void hl_recent_faults_add(struct hl_recent_faults *faults, const struct hl_sample *fault)
{
    uint64_t instruction = hl_hash_mix(fault->pid, fault->ip);
    faults->slots[hl_hash_slot(instruction, HL_RECENT_FAULT_BITS)] =
        (struct hl_recent_fault){instruction, fault->time};
}

bool hl_faulted_lately(const struct hl_recent_faults *faults, const struct hl_sample *tick,
                       uint64_t user_ip)
{
    uint64_t instruction = hl_hash_mix(tick->pid, user_ip);
    const struct hl_recent_fault *slot =
        &faults->slots[hl_hash_slot(instruction, HL_RECENT_FAULT_BITS)];
    return slot->instruction == instruction && tick->time - slot->time < MEMORY_NS;
}
